"""Stand-ins for lda, scikit-learn and gensim, and exchange with MALLET, pyLDAvis and gensim."""
