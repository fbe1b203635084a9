cmake_minimum_required(VERSION 4.3)
project(bancada VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Front ends start the kernel with no environment activated.
set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib/bancada/lib")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
add_compile_options(-Wall -Wextra)

include(CTest)
find_package(CLI11 REQUIRED)
find_package(cppzmq REQUIRED)
find_package(cpr REQUIRED)
find_package(CURL REQUIRED)
find_package(fmt REQUIRED)
find_package(inja REQUIRED)
find_package(LibXml2 2.14 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
find_package(tomlplusplus REQUIRED)
# Its CMake package file is broken in 2.11.
find_package(PkgConfig REQUIRED)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
find_package(xeus 6 REQUIRED)
find_package(xeus-zmq 4 REQUIRED)
find_package(zstd REQUIRED)

# Each top folder is one library, made of all its sources.
function(bancada_library name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
    list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
    add_library(bancada_${name} STATIC ${sources})
    target_include_directories(bancada_${name} PUBLIC ${PROJECT_SOURCE_DIR})
    target_link_libraries(bancada_${name} PUBLIC ${ARGN})
endfunction()

bancada_library(base CURL::libcurl fmt::fmt OpenSSL::Crypto Threads::Threads)
bancada_library(sandbox bancada_base nlohmann_json::nlohmann_json)
bancada_library(workspace bancada_base nlohmann_json::nlohmann_json SQLite3::SQLite3 zstd::libzstd_shared)
bancada_library(kernel bancada_sandbox bancada_workspace CLI11::CLI11 cppzmq cpr::cpr
    LibXml2::LibXml2 pantor::inja PkgConfig::utf8proc tomlplusplus::tomlplusplus xeus xeus-zmq
    ${CMAKE_DL_LIBS})

set(BANCADA_COMPANION_DIR "${CMAKE_INSTALL_PREFIX}/bin" CACHE PATH
    "Where micromamba and llama-server are installed")
target_compile_definitions(bancada_base PRIVATE BANCADA_COMPANION_DIR="${BANCADA_COMPANION_DIR}")
target_compile_definitions(bancada_kernel PRIVATE BANCADA_VERSION="${PROJECT_VERSION}")

add_executable(bancada kernel/cli/main.cpp)
target_link_libraries(bancada PRIVATE bancada_kernel)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME kernel)
install(TARGETS bancada)
install(DIRECTORY share/ DESTINATION share PATTERN __pycache__ EXCLUDE)
install(DIRECTORY sandbox/guest DESTINATION share/bancada PATTERN __pycache__ EXCLUDE)

# What it needs of the build's environment, so that an installation outlives the checkout. Where a
# package manager provides these, install with --component kernel.
install(CODE "set(environment [[${BANCADA_COMPANION_DIR}/..]])\nset(program [[$<TARGET_FILE:bancada>]])"
    COMPONENT libraries)
install(SCRIPT packaging/bundle.cmake COMPONENT libraries)

install(CODE "execute_process(COMMAND \${CMAKE_INSTALL_PREFIX}/bin/bancada install
    --prefix \${CMAKE_INSTALL_PREFIX} OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)")

if(BUILD_TESTING)
    add_subdirectory(tests)
endif()
