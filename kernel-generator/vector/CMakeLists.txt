target_sources(solfft_generator PRIVATE
  lane_stages.cpp lanes.cpp prefetch.cpp tile_writer.cpp vector_access.cpp vector_kernel.cpp
  vector_prelude.cpp vector_schedule.cpp)
