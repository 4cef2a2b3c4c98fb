file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(loam_jobs STATIC)
loam_unite(loam_jobs jobs ${sources})
target_link_libraries(loam_jobs PUBLIC loam_core PRIVATE TBB::tbb)

# oneTBB 2021.8's flow graph casts a task after destroying it, which UBSan reports from within its header.
if(LOAM_SANITIZE MATCHES undefined)
  target_compile_options(loam_jobs PRIVATE -fno-sanitize=vptr)
endif()
