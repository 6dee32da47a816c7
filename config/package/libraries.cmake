# What the libraries need that other projects link, whether they fetch or install them, and those
# that go into libtickwell.so.
foreach(name IN ITEMS engine messages stubs client wire worldfile stored calls journal host
    api in_process private_messages)
  if(NOT TARGET tickwell_${name})
    continue()
  endif()
  target_compile_features(tickwell_${name} PUBLIC cxx_std_20)
  # So that they fit in a game's shared library too, at no cost to inlining.
  set_target_properties(tickwell_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON EXPORT_NAME ${name})
  target_compile_options(tickwell_${name} PRIVATE -fno-semantic-interposition)
endforeach()
