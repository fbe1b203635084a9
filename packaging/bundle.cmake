# Copies the programs that the kernel starts, and every library that it or they take from
# `environment`. conda's programs find their libraries in ../lib.
file(REAL_PATH "${environment}" environment)
set(bundle "${CMAKE_INSTALL_PREFIX}/lib/bancada")
set(companions "${environment}/bin/micromamba" "${environment}/bin/secret-tool")
cmake_policy(SET CMP0207 NEW)
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "${program}" ${companions}
    RESOLVED_DEPENDENCIES_VAR libraries CONFLICTING_DEPENDENCIES_PREFIX conflicts)
foreach(library IN LISTS libraries)
    cmake_path(IS_PREFIX environment "${library}" NORMALIZE is_ours)
    if(is_ours)
        file(INSTALL "${library}" DESTINATION "${bundle}/lib" FOLLOW_SYMLINK_CHAIN)
    endif()
endforeach()
file(INSTALL ${companions} DESTINATION "${bundle}/bin" USE_SOURCE_PERMISSIONS)
