# Runs at install time, with variables from Install.cmake: copies the libraries that the programs need.

cmake_policy(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/Licences.cmake")

# The C and C++ runtimes must be the target machine's own, since its GPU driver is built against them.
set(left_to_the_system "^ld-linux" "^lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\\+\\+)\\.so")

function(bundle folder)
    file(GET_RUNTIME_DEPENDENCIES ${ARGN} RESOLVED_DEPENDENCIES_VAR libraries
        PRE_EXCLUDE_REGEXES ${left_to_the_system})
    file(INSTALL ${libraries} DESTINATION "${CMAKE_INSTALL_PREFIX}/${folder}" FOLLOW_SYMLINK_CHAIN)
    set(bundled ${bundled} ${libraries} PARENT_SCOPE)
endfunction()

# An OpenCL driver does not always come with the loader.
bundle("${runtime_folder}" EXECUTABLES "${command_line}" MODULES "${opencl_plugin}")

if(qt_programs)
    set(plugins platforms/libqxcb.so platforms/libqoffscreen.so imageformats/libqsvg.so iconengines/libqsvgicon.so)
    foreach(plugin IN LISTS plugins)
        cmake_path(GET plugin PARENT_PATH kind)
        file(INSTALL "${qt_plugins}/${plugin}" DESTINATION "${CMAKE_INSTALL_PREFIX}/${qt_folder}/plugins/${kind}")
    endforeach()
    list(TRANSFORM plugins PREPEND "${qt_plugins}/")
    bundle("${qt_folder}" EXECUTABLES ${qt_programs} MODULES ${plugins})
    file(WRITE "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/bin/qt.conf" "[Paths]\nPrefix = ../${qt_folder}\nPlugins = plugins\n")

    # A server may have no font at all; the window falls back on this one.
    file(GLOB_RECURSE fonts /usr/share/fonts/DejaVuSans.ttf /usr/share/fonts/DejaVuSans-Bold.ttf)
    file(INSTALL ${fonts} DESTINATION "${CMAKE_INSTALL_PREFIX}/share/gpu-workbench/fonts")
    list(APPEND bundled ${plugins} ${fonts})
endif()

install_licences(${bundled})
# Debian's notices point to this folder for the texts that many of them share.
file(GLOB common /usr/share/common-licenses/*)
file(INSTALL ${common} DESTINATION "${CMAKE_INSTALL_PREFIX}/share/doc/gpuwb/licences/common-licenses")
