# <time.h> defines CLOCK_REALTIME as a macro, so the enumerator of that name would not compile. It
# gets a trailing underscore, as protoc gives to keywords. Its name on the wire stays the same.
file(READ "${HEADER}" text)
string(REPLACE "CLOCK_REALTIME" "CLOCK_REALTIME_" text "${text}")
file(WRITE "${HEADER}" "${text}")
