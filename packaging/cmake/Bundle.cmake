# Runs at install time, with variables from Install.cmake: copies the libraries that the programs need.

cmake_policy(VERSION 3.25)

# The C and C++ runtimes must be the target machine's own, since its GPU driver is built against them.
set(left_to_the_system "^ld-linux" "^lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\\+\\+)\\.so")

function(bundle folder program)
    file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "${program}" MODULES ${ARGN} RESOLVED_DEPENDENCIES_VAR libraries
        PRE_EXCLUDE_REGEXES ${left_to_the_system})
    file(INSTALL ${libraries} DESTINATION "${CMAKE_INSTALL_PREFIX}/${folder}" FOLLOW_SYMLINK_CHAIN)
endfunction()

bundle("${runtime_folder}" "${command_line}")

if(window)
    set(platforms "${qt_plugins}/platforms/libqxcb.so" "${qt_plugins}/platforms/libqoffscreen.so")
    bundle("${qt_folder}" "${window}" ${platforms})
    file(INSTALL ${platforms} DESTINATION "${CMAKE_INSTALL_PREFIX}/${qt_folder}/plugins/platforms")
    file(WRITE "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/bin/qt.conf" "[Paths]\nPrefix = ../${qt_folder}\nPlugins = plugins\n")

    # A server may have no font at all; the window falls back on this one.
    file(GLOB_RECURSE fonts /usr/share/fonts/DejaVuSans.ttf /usr/share/fonts/DejaVuSans-Bold.ttf)
    file(INSTALL ${fonts} DESTINATION "${CMAKE_INSTALL_PREFIX}/share/gpu-workbench/fonts")
endif()
