# Writes the C++ blocks of Markdown pages into the one source file `output`.
/^```cpp$/ { inside = 1; code = code "namespace block" ++count " {\n#line " FNR + 1 " \"" FILENAME "\"\n"; next }
/^```$/ && inside { inside = 0; code = code "}\n" }
inside && /^#include/ { includes = includes $0 "\n"; code = code "\n"; next }
inside { code = code $0 "\n" }
END { printf "%s%s", includes, code >output }
