#!/bin/bash
# Each library has a versioned soname, and exports what its header declares and nothing else. The
# Fortran modules bind all of the native libraries.
. "$(dirname "$0")/common.sh"

exported() { nm -D --defined-only -j "$build/lib/lib$1.so" | sort -u; }
bound() { grep -oP '(function|subroutine) \Kbigeig_\w+' "$build/fortran/$1.f90" | sort -u; }

# declared PREFIXES COMPILER_ARGUMENTS: the functions that are declared, and not inline.
declared() {
    "${CC:-cc}" -E -P -x c "${@:2}" | grep -v '^static\|^ *return ' |
        grep -oE "\b($1)_\w+\(" | tr -d '(' | sort -u
}

declared bigeig "$source/include/bigeig/bigeig.h" >native
[[ -s native ]] || die "no declarations found"
diff native <(exported bigeig)
diff native <(nm -g --defined-only -j "$build/lib/libbigeig.a" | grep -v ':$\|^$' | sort -u)
diff <(grep -vx bigeig_private native) <(bound bigeig | grep -vxE 'bigeig_(progress|reclaim|block_callback)')

magma=$(declared 'magma|lapack|bigeig_magma' "$source/include/bigeig/compat/magma_v2.h")
diff <(printf '%s\n' "$magma" bigeig_magma_with_32_bit_integers | sort) <(exported bigeig_magma)
diff <(printf '%s\n' "$magma" bigeig_magma_with_64_bit_integers | sort) <(exported bigeig_magma64)
diff <(printf '%s\n' {,scipy_}{ssy,dsy,che,zhe}{{ev,evd,evx,evr,gv}{,_2stage},gvd,gvx}_{,64_} | sort) \
    <(exported bigeig_lapack)
diff <(printf '%s\n' cusolverDn{{Ssy,Dsy,Che,Zhe}{ev,gv}{d,dx},Xsy{evd,evdx,evBatched,gvd}}{,_bufferSize} | sort) \
    <(exported bigeig_cusolver)
for name in bigeig_lapack bigeig_cusolver; do
    readelf -d "$build/lib/lib$name.so" | grep NEEDED | grep -v '\[lib\(c\|dl\|pthread\)\.\|\[ld-' &&
        die "lib$name.so would bring other libraries into a program"
done

libraries=(bigeig bigeig_cusolver bigeig_lapack bigeig_magma bigeig_magma64)
readelf -d "$build/lib/libbigeig.so" | grep 'NEEDED.*mpi' && die "libbigeig.so needs MPI"
if [[ ${MPIEXEC:-} ]]; then
    libraries+=(bigeig_mpi bigeig_scalapack)
    CC=$MPICC declared bigeig -I"$source/include" "$source/include/bigeig/bigeig_mpi.h" |
        comm -23 - native >over_mpi
    [[ -s over_mpi ]] || die "no declarations found in bigeig_mpi.h"
    diff over_mpi <(exported bigeig_mpi)
    diff <(grep -vx bigeig_mpi_create_f over_mpi) <(bound bigeig_mpi)
    diff <(printf '%s\n' p{ssy,dsy,che,zhe}{ev,evd,evr,evx,gvx}_ | sort) <(exported bigeig_scalapack)
    readelf -d "$build/lib/libbigeig_scalapack.so" | grep NEEDED | grep -v '\[lib\(c\|dl\|pthread\)\.\|\[ld-' &&
        die "libbigeig_scalapack.so would bring other libraries into a program"
fi

for name in "${libraries[@]}"; do
    grep -E "SONAME.*\[lib$name\.so\.[0-9]+\]" <(readelf -d "$build/lib/lib$name.so") ||
        die "lib$name.so has no versioned soname"
done
