#!/bin/bash
# After cmake --install, programs build with nothing but pkg-config's flags, and run.
. "$(dirname "$0")/common.sh"
command -v pkg-config >/dev/null || skip "no pkg-config"

"$cmake" --install "$build" --prefix "$work/prefix" >/dev/null
PKG_CONFIG_PATH=$(dirname "$(find "$work/prefix" -name bigeig.pc)")
export PKG_CONFIG_PATH LD_LIBRARY_PATH=$PKG_CONFIG_PATH/..${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
cc=${CC:-cc} cxx=${CXX:-c++} program=$source/testing/suite/compat/magma_program.cpp

"$cc" "$source/examples/solve.c" $(pkg-config --cflags --libs bigeig) -lm && ./a.out || die bigeig
for name in bigeig-magma bigeig-magma64; do
    "$cxx" "$program" $(pkg-config --cflags --libs $name) && ./a.out 300 || die $name
    "$cc" "$source/examples/solve_and_multiply.c" $(pkg-config --cflags --libs $name) -lm && ./a.out ||
        die "$name with bigeig.h"
done
"$cxx" -DMKL_ILP64 -c "$program" $(pkg-config --cflags bigeig-magma) -o wide.o
"$cxx" wide.o $(pkg-config --libs bigeig-magma64) && ./a.out 100 || die MKL_ILP64
if "$cxx" wide.o -Wl,--gc-sections $(pkg-config --libs bigeig-magma) 2>errors; then
    die "a program with 64-bit integers links with the 32-bit library"
fi
grep -q bigeig_magma_with_64_bit_integers errors

"$cc" -D_GNU_SOURCE -DCUDA_RUNTIME='"unused"' -pthread "$source/testing/suite/compat/lapack_calls.c" \
    $(pkg-config --cflags bigeig-magma) $(pkg-config --cflags --libs bigeig-lapack bigeig) -ldl -lm &&
    ./a.out tiny || die bigeig-lapack
echo 'int main(void) {}' >idle.c
"$cc" idle.c -Wl,--as-needed $(pkg-config --libs bigeig-lapack)
[[ $(BIGEIG_LOG=1 ./a.out 2>&1) == *"0 LAPACK call(s) taken"* ]] || die "the linker dropped bigeig-lapack"
"$cc" idle.c -Wl,--as-needed $(pkg-config --libs bigeig-cusolver)
[[ $(BIGEIG_LOG=1 ./a.out 2>&1) == *"0 cuSOLVER call(s) taken"* ]] || die "the linker dropped bigeig-cusolver"
if [[ -e $build/fortran/bigeig.mod ]]; then
    "$FC" "$source/examples/modes.f90" $(pkg-config --cflags --libs bigeig-fortran) && ./a.out ||
        die bigeig-fortran
fi

"$cc" "$source/examples/solve.c" $(pkg-config --cflags --libs bigeig-static) && ./a.out || die bigeig-static
readelf -d a.out | grep 'NEEDED.*bigeig' && die "bigeig-static links the shared library"
rm "$PKG_CONFIG_PATH"/../libbigeig.so*
"$cc" "$source/examples/solve.c" $(pkg-config --static --cflags --libs bigeig) && ./a.out ||
    die "the static library"
