# cmake -DSOURCE=FOLDER -DOUTPUT=FILE -P commit.cmake writes a source file that names the folder's commit, unless
# it does so already. The name is empty if it cannot be known.

cmake_minimum_required(VERSION 3.22)
set(commit "$Format:%H$")  # git archive fills this in.
set(changes "")
if(NOT commit MATCHES "^[0-9a-f]+$")
  # Left to search, git might find the repository of a project that includes this one.
  set(git git --no-optional-locks --git-dir=${SOURCE}/.git --work-tree=${SOURCE})
  execute_process(COMMAND ${git} rev-parse --verify --quiet HEAD OUTPUT_VARIABLE commit ERROR_QUIET)
  execute_process(COMMAND ${git} status --porcelain --untracked-files=no OUTPUT_VARIABLE changes ERROR_QUIET)
endif()
string(SUBSTRING "${commit}" 0 12 commit)
if(NOT commit STREQUAL "" AND NOT changes STREQUAL "")
  string(APPEND commit -dirty)
endif()
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT "namespace loam::studies {\nconst char* commit() { return \"@commit@\"; }\n}\n" @ONLY)
