# om_proto: the C code of the schemas, and their descriptors, which reflection serves.
find_program(PROTOC protoc REQUIRED)
find_program(PROTOC_C protoc-gen-c REQUIRED)
find_path(GRPC_PROTO grpc/health/v1/health.proto PATH_SUFFIXES share/grpc-proto REQUIRED)

set(own ${CMAKE_CURRENT_SOURCE_DIR})
set(out ${CMAKE_CURRENT_BINARY_DIR})
add_library(om_proto OBJECT ${out}/descriptors.c)
target_include_directories(om_proto SYSTEM PUBLIC ${out})
target_link_libraries(om_proto PUBLIC PkgConfig::PROTOBUF_C)
target_compile_options(om_proto PRIVATE -w)

function(generate_code root name)
  set(code ${out}/${name}.pb-c.c ${out}/${name}.pb-c.h)
  add_custom_command(OUTPUT ${code} DEPENDS ${root}/${name}.proto VERBATIM
    COMMAND ${PROTOC} --plugin=${PROTOC_C} --c_out=${out} -I${root} ${root}/${name}.proto)
  target_sources(om_proto PRIVATE ${code})
endfunction()

generate_code(${own} oppmap/v1/mapper)
generate_code(${GRPC_PROTO} grpc/health/v1/health)
# Reflection's v1alpha has the same messages.
generate_code(${GRPC_PROTO} grpc/reflection/v1/reflection)
generate_code(${PROJECT_SOURCE_DIR}/mapper/rpc outline)

set(served ${own}/oppmap/v1/mapper.proto ${GRPC_PROTO}/grpc/health/v1/health.proto
  ${GRPC_PROTO}/grpc/reflection/v1/reflection.proto
  ${GRPC_PROTO}/grpc/reflection/v1alpha/reflection.proto)
add_custom_command(OUTPUT ${out}/descriptors.c DEPENDS ${served} embed.cmake VERBATIM
  COMMAND ${PROTOC} --include_imports --include_source_info --descriptor_set_out=descriptors.pb
          -I${own} -I${GRPC_PROTO} ${served}
  COMMAND ${CMAKE_COMMAND} -DNAME=om_descriptors -DFROM=descriptors.pb -DTO=descriptors.c
          -P ${own}/embed.cmake)
