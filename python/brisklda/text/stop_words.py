"""Language codes, and the words that carry no topic in each language."""

from __future__ import annotations

# Function words only. The usual long lists also drop "computer", "research" and "system".
_ENGLISH = """
a an the this that these those some any each every either neither no none all both few many much
more most less least several such other others another own same enough
i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his himself
she her hers herself it its itself they them their theirs themselves one ones
who whom whose which what when where why how whoever whatever whichever whenever wherever whether
anybody anyone anything anywhere everybody everyone everything everywhere nobody nothing nowhere
somebody someone something somewhere somehow sometimes somewhat
am is are was were be been being have has had having do does did doing done
can cannot could may might must shall should will would ought
get gets got getting let lets say says said
ain't aren't can't couldn't didn't doesn't don't hadn't hasn't haven't isn't mightn't mustn't
needn't shan't shouldn't wasn't weren't won't wouldn't ll re ve
cant didnt doesnt dont im isnt ive thats wasnt
about above across after against along amid among amongst around as at before behind below beneath
beside besides between beyond by despite down during except for from in inside into like near of
off on onto out outside over per since through throughout till to toward towards under unless
unlike until up upon versus via vs with within without
and but or nor so yet if because although though while whilst whereas than then else
also again almost already always anyway even ever hence here however indeed instead just maybe
meanwhile moreover furthermore nevertheless never not now often once only otherwise perhaps quite
rather really still there thereby therefore therein thereof thus together too very well whereby
wherein yes etc eg ie mr mrs ms http https www nbsp quot
"""

_NAMES = """
af:afrikaans ar:arabic bg:bulgarian bn:bengali br:breton ca:catalan cs:czech da:danish de:german
el:greek en:english eo:esperanto es:spanish et:estonian eu:basque fa:persian fi:finnish fr:french
ga:irish gl:galician gu:gujarati ha:hausa he:hebrew hi:hindi hr:croatian hu:hungarian hy:armenian
id:indonesian it:italian ja:japanese ko:korean ku:kurdish la:latin lt:lithuanian lv:latvian
mr:marathi ms:malay nl:dutch no:norwegian pl:polish pt:portuguese ro:romanian ru:russian sk:slovak
sl:slovenian so:somali st:sotho sv:swedish sw:swahili th:thai tl:tagalog tr:turkish uk:ukrainian
ur:urdu vi:vietnamese yo:yoruba zh:chinese zu:zulu
"""
LANGUAGES = {entry[3:]: entry[:2] for entry in _NAMES.split()}


def language_code(language: str | None) -> str | None:
    """The two-letter code for ``"de"``, ``"de-AT"`` or ``"German"``; None for no language."""
    name = str(language).strip().lower().replace("_", "-").partition("-")[0]
    if name == "none":
        return None
    code = LANGUAGES.get(name, name)
    if code not in LANGUAGES.values():
        raise ValueError(
            f"unknown language {language!r}; choose from {', '.join(LANGUAGES.values())}, "
            'or "none" for no built-in stop words'
        )
    return code


def built_in_stop_words(code: str | None) -> list[str]:
    """The stop words of the language with this code."""
    if code is None:
        return []
    if code == "en":
        return _ENGLISH.split()
    import stopwordsiso

    return list(stopwordsiso.stopwords(code))
