cmake_minimum_required(VERSION 3.18...4.0)
project(brisklda LANGUAGES CXX)

option(BRISKLDA_OPENMP "Sample on several threads, where the compiler has OpenMP" ON)
option(BRISKLDA_SANITIZE "Build with AddressSanitizer and UBSan" OFF)

if(MSVC)
  message(FATAL_ERROR "brisklda's kernels use GCC and Clang vector extensions; build with either")
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)  # there are none, and Clang's scanner is often not installed
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Fused multiply-adds round differently, and one seed must give one model on every processor.
add_compile_options(-ffp-contract=off -Wall -Wextra)
if(BRISKLDA_SANITIZE)
  # At the usual -O3 and -g, the instrumented kernels take several times as long to build.
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -O1 -g1)
  add_link_options(-fsanitize=address,undefined)
endif()

file(GLOB core_sources CONFIGURE_DEPENDS cpp/core/*.cpp)
add_library(core STATIC ${core_sources})
target_include_directories(core PUBLIC cpp)

function(add_kernels isa)
  add_library(kernels_${isa} OBJECT cpp/core/kernels/kernels.cpp)
  target_compile_definitions(kernels_${isa} PRIVATE BRISKLDA_ISA=${isa})
  target_compile_options(kernels_${isa} PRIVATE ${ARGN})
  target_sources(core PRIVATE $<TARGET_OBJECTS:kernels_${isa}>)
endfunction()

add_kernels(baseline)
include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__x86_64__ "" TARGETS_X86_64)
if(TARGETS_X86_64)
  set(avx2_flags -mavx2 -mbmi -mbmi2 -mpopcnt -mprfchw)
  add_kernels(avx2 ${avx2_flags})
  add_kernels(avx512 ${avx2_flags} -mavx512f -mavx512dq -mavx512bw -mavx512vl)
  target_compile_definitions(core PRIVATE BRISKLDA_X86_KERNELS)
endif()

if(BRISKLDA_OPENMP)
  find_package(OpenMP COMPONENTS CXX)
  if(OpenMP_CXX_FOUND)
    target_link_libraries(core PRIVATE OpenMP::OpenMP_CXX)
  endif()
endif()

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)
file(GLOB binding_sources CONFIGURE_DEPENDS cpp/bindings/*.cpp)
pybind11_add_module(_core NO_EXTRAS ${binding_sources})
set_target_properties(_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(_core PRIVATE core)
install(TARGETS _core DESTINATION brisklda)
