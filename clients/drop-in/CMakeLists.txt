solfft_component(drop_in SOURCES deferred_plan.cpp request.cpp USES solfft solfft_support)

foreach(name cufft hipfft)
  add_library(solfft_${name} SHARED entry_points.cpp)
  add_library(solfft::${name} ALIAS solfft_${name})
  target_link_libraries(solfft_${name} PRIVATE solfft_drop_in ${CMAKE_DL_LIBS})
  target_link_options(solfft_${name}
    PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  # With RPATH and not RUNPATH, the loader also searches the program's RPATH. Otherwise a preload
  # brings the system's libstdc++ into conda's Python, whose PyTorch needs its own newer one.
  target_link_options(solfft_${name} PRIVATE LINKER:--disable-new-dtags)
  set_target_properties(solfft_${name} PROPERTIES
    EXPORT_NAME ${name} INSTALL_RPATH $ORIGIN LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endforeach()
target_compile_definitions(solfft_hipfft PRIVATE SOLFFT_HIPFFT)
