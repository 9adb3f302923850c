# Each folder depends only on those before it.
foreach(folder support plan search solution_map device runtime tuner specification api)
  add_subdirectory(${folder})
endforeach()
if(with_mpi)
  add_subdirectory(mpi)
endif()
