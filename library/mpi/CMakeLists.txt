# In C++, mpi.h would otherwise bring MPI's old classes, which need a further library.
set(without_classes OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)

solfft_component(mpi_parts
  SOURCES arguments.cpp box.cpp communicator.cpp datatype.cpp distributed_plan.cpp job.cpp
          local_device.cpp program.cpp route.cpp schedule.cpp
  USES solfft fmt::fmt MPI::MPI_C ${CMAKE_DL_LIBS})
target_compile_definitions(solfft_mpi_parts PUBLIC ${without_classes})

add_library(solfft_mpi SHARED entry_points.cpp)
add_library(solfft::mpi ALIAS solfft_mpi)
# The installed package finds the user's MPI for itself.
target_link_libraries(solfft_mpi PRIVATE solfft_mpi_parts PUBLIC solfft $<BUILD_INTERFACE:MPI::MPI_C>)
target_compile_definitions(solfft_mpi INTERFACE "$<BUILD_INTERFACE:${without_classes}>")
set(exports ${PROJECT_SOURCE_DIR}/library/api/exports.map)
target_link_options(solfft_mpi PRIVATE LINKER:--version-script=${exports})
set_target_properties(solfft_mpi PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION 0 EXPORT_NAME mpi INSTALL_RPATH $ORIGIN LINK_DEPENDS ${exports})
