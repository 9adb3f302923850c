# Names all the libraries that libsolfft lacks at once, with the command that installs them. People
# who come through pip or FetchContent have run no set-up script.
function(solfft_check_prerequisites)
  set(missing "")
  macro(need debian_packages name)
    find_package(${name} ${ARGN} QUIET)
    if(NOT ${name}_FOUND)
      string(APPEND missing " ${debian_packages}")
    endif()
  endmacro()

  set(Boost_USE_STATIC_LIBS ON)
  need("libboost-dev libboost-context-dev" Boost 1.74 CONFIG COMPONENTS context)
  need(libfmt-dev fmt 9)
  need(nlohmann-json3-dev nlohmann_json 3.11)
  if(missing)
    message(FATAL_ERROR "solfft needs libraries that are missing or too old. On Debian or Ubuntu:\n"
                        "  sudo apt-get install${missing}\n"
                        "Elsewhere install the same, and name their folders in CMAKE_PREFIX_PATH.")
  endif()
endfunction()

solfft_check_prerequisites()
