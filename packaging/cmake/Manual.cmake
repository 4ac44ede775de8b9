# gpuwb's manual page is made from its own --help, so the two cannot differ.

set(manual "${PROJECT_BINARY_DIR}/share/man/man1/gpuwb.1")
add_custom_command(OUTPUT "${manual}"
    COMMAND bash "${PROJECT_SOURCE_DIR}/packaging/manual.sh" "$<TARGET_FILE:gpuwb>" "${manual}"
    DEPENDS gpuwb packaging/manual.sh packaging/linux/gpuwb.1.in VERBATIM)
add_custom_target(manual ALL DEPENDS "${manual}")
