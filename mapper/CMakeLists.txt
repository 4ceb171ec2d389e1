# A layer sees the public headers, its own, and those of the layers that it links. Each layer's
# headers are reached through a folder that holds nothing else, so an include that points up or
# sideways does not compile.
function(add_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.c)
  set(view ${CMAKE_CURRENT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${view})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${name} ${view}/${name} SYMBOLIC)
  add_library(om_${name} OBJECT ${sources})
  target_include_directories(om_${name} PUBLIC ${view} ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(om_${name} PUBLIC ${ARGN})
endfunction()

add_layer(base PkgConfig::GLIB ZLIB::ZLIB ${CSV_LIBRARY} m)
add_layer(cluster om_base)
add_layer(profile om_cluster)
add_layer(place om_profile ${GLPK_LIBRARY})
add_layer(host om_base)
target_compile_definitions(om_host PRIVATE _GNU_SOURCE)
add_layer(import om_profile PkgConfig::JANSSON)
add_layer(measure om_profile om_host)
add_layer(store om_profile PkgConfig::SQLITE Threads::Threads)
add_layer(report om_base PkgConfig::JANSSON)
add_layer(rpc om_base om_proto PkgConfig::NETWORK)
add_layer(service om_place om_store om_report om_rpc)
add_layer(cli om_service om_import om_measure)
target_compile_definitions(om_cli PRIVATE OM_VERSION="${PROJECT_VERSION}")

add_library(liboppmap STATIC)
target_link_libraries(liboppmap PUBLIC
  om_base om_cluster om_profile om_place om_store om_report om_proto om_rpc om_service
  om_host om_import om_measure)

add_executable(oppmap)
target_link_libraries(oppmap PRIVATE om_cli liboppmap)
set_target_properties(liboppmap oppmap PROPERTIES
  OUTPUT_NAME oppmap
  ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
