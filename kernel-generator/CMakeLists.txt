solfft_component(generator
  SOURCES addresses.cpp bank_conflicts.cpp block_order.cpp butterfly.cpp cluster_writer.cpp code.cpp
          code_length.cpp dealing.cpp discard.cpp generator.cpp global_access.cpp index.cpp
          input_prefetch.cpp launch_traffic.cpp launches.cpp lds_layout.cpp load_writer.cpp moves.cpp
          occupancy.cpp pass.cpp pass_writer.cpp port.cpp prelude.cpp roots.cpp round.cpp
          schedule.cpp slab.cpp stage_writer.cpp stagger.cpp store_writer.cpp sweep_writer.cpp
          tables.cpp unit.cpp user_code.cpp zigzag.cpp
  USES solfft_support)
add_subdirectory(vector)
