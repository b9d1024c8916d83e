# What a wheel holds: the package, the utility, and the two libraries that they link.
set(in_wheel COMPONENT wheel)
set_target_properties(ocellus_native ocellus-autotune PROPERTIES INSTALL_RPATH $ORIGIN)
install(TARGETS ocellus_native ocellus-autotune DESTINATION ocellus ${in_wheel})
install(FILES ${modules} ${generated} DESTINATION ocellus ${in_wheel})

# Copies a shared library under its soname, with its licence if the system has that.
function(bundle library soname folder)
  get_filename_component(file ${library} REALPATH)
  install(PROGRAMS ${file} DESTINATION ${folder} RENAME ${soname} ${in_wheel})
  list(TRANSFORM ARGN PREPEND /usr/share/doc/ OUTPUT_VARIABLE on_debian)
  list(TRANSFORM ARGN PREPEND /usr/share/licenses/ OUTPUT_VARIABLE elsewhere)
  find_file(${soname}_LICENSE NAMES copyright LICENSE COPYING PATHS ${on_debian} ${elsewhere}
    NO_DEFAULT_PATH)
  if(${soname}_LICENSE)
    install(FILES ${${soname}_LICENSE} DESTINATION ${folder} RENAME ${soname}.license ${in_wheel})
  else()
    message(WARNING "Found no licence for ${soname}. Add it before you pass this wheel on.")
  endif()
endfunction()

# Distributions' static Jansson is not position-independent, so it cannot be linked in.
list(GET JANSSON_LINK_LIBRARIES 0 jansson)
bundle(${jansson} libjansson.so.4 ocellus libjansson4 jansson)
# This one is off the search path. _libraries.py turns to it if the system has none.
bundle(${OpenCL_LIBRARY} libOpenCL.so.1 ocellus/loader ocl-icd-libopencl1 ocl-icd)
