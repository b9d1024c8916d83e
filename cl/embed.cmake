# Turns cl/NAME.cl, with everything that it includes, into a C file that defines NAME_source.
#
#   cmake -DNAME=layer_norm -DINPUT=cl/layer_norm.cl -DOUTPUT=layer_norm_source.c -P cl/embed.cmake
cmake_minimum_required(VERSION 3.18)

# Sets `expanded` to a file's text. Each file is included once, and #line keeps the compiler's
# messages pointing at the real files.
function(expand path label)
  file(READ "${path}" rest)
  set(done "#line 1 \"${label}\"\n")
  set(line 1)
  while(rest MATCHES "#include \"([^\"]+)\"")
    set(included "${CMAKE_MATCH_1}")
    string(LENGTH "${CMAKE_MATCH_0}" length)
    string(FIND "${rest}" "${CMAKE_MATCH_0}" start)
    string(SUBSTRING "${rest}" 0 ${start} before)
    math(EXPR end "${start} + ${length}")
    string(SUBSTRING "${rest}" ${end} -1 rest)
    string(REGEX REPLACE "[^\n]" "" newlines "${before}")
    string(LENGTH "${newlines}" count)
    math(EXPR line "${line} + ${count}")
    string(APPEND done "${before}")
    if(NOT included IN_LIST seen)
      list(APPEND seen "${included}")
      expand("${CMAKE_CURRENT_LIST_DIR}/${included}" "${included}")
      string(APPEND done "${expanded}#line ${line} \"${label}\"\n")
    endif()
  endwhile()
  set(expanded "${done}${rest}" PARENT_SCOPE)
  set(seen "${seen}" PARENT_SCOPE)
endfunction()

set(seen "")
expand("${INPUT}" "${NAME}.cl")

# Rewording a comment must not make users' stored choices stale.
string(REGEX REPLACE "(//|#line )[^\n]*" "" meaning "${expanded}")
string(REGEX REPLACE "[ \t\r\n]+" " " meaning "${meaning}")
string(SHA256 digest "${meaning}")
string(SUBSTRING "${digest}" 0 16 digest)

string(HEX "${expanded}" hex)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
file(WRITE "${OUTPUT}" "#include \"runtime/descriptor.h\"
static const unsigned char code[] = {${bytes} 0};
const kernel_source ${NAME}_source = {\"${NAME}.cl\", (const char *)code, \"${digest}\"};
")
