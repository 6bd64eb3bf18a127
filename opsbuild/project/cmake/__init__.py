"""Works out what CMake files say, but starts no program, writes nothing and fetches nothing."""
