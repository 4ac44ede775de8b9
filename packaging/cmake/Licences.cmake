# Runs at install time: copies the licence texts of other projects' files from the Debian packages that hold them.

cmake_policy(VERSION 3.25)

function(install_licences)
    set(folder "${CMAKE_INSTALL_PREFIX}/share/doc/gpuwb/licences")
    find_program(dpkg_query dpkg-query)
    set(packages "")
    foreach(file IN LISTS ARGN)
        # dpkg knows a file by the path at which it was packed, with or without /usr.
        file(REAL_PATH "${file}" file)
        string(REGEX REPLACE "^/usr/" "/" short "${file}")
        list(APPEND paths "${file}" "${short}")
        list(APPEND files "${file}")
    endforeach()
    if(dpkg_query)
        execute_process(COMMAND "${dpkg_query}" --search ${paths} OUTPUT_VARIABLE owners ERROR_QUIET)
    endif()
    string(REPLACE ": /usr/" ": /" owners "\n${owners}")
    foreach(file IN LISTS files)
        string(REGEX REPLACE "^/usr/" "/" short "${file}")
        string(REGEX REPLACE "[][+.*?^$()|]" "\\\\\\0" pattern "${short}")
        string(REGEX MATCH "\n([a-z0-9.+-]+)(:[a-z0-9]+)?: ${pattern}\n" owner "${owners}")
        if(owner AND EXISTS "/usr/share/doc/${CMAKE_MATCH_1}/copyright")
            list(APPEND packages "${CMAKE_MATCH_1}")
        else()
            message(WARNING "No licence text was found for ${file}; add it before you distribute this")
        endif()
    endforeach()

    list(REMOVE_DUPLICATES packages)
    foreach(package IN LISTS packages)
        execute_process(COMMAND "${dpkg_query}" --show
            "--showformat=From the distribution's source package \${source:Package} \${source:Version}.\n"
            "${package}" OUTPUT_VARIABLE origin)
        file(READ "/usr/share/doc/${package}/copyright" text)
        file(WRITE "$ENV{DESTDIR}${folder}/${package}.txt" "${origin}\n${text}")
    endforeach()
endfunction()
