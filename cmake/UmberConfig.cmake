# find_package(Umber) gives Umber::umber, Umber::umber_shared, Umber::command and umber_add_shaders.
include("${CMAKE_CURRENT_LIST_DIR}/UmberTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/UmberShaders.cmake")
