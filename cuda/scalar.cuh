// Real and complex numbers under one set of names, and the typed form of a view.
#pragma once

#include "device/reflector.h"
#include "launchers.h"

#include <cuda_runtime.h>
#include <type_traits>

#define DEVICE __device__ __forceinline__

template <class R> struct alignas(2 * sizeof(R)) complex { R re, im; };

template <class T> struct traits {
    using real = T;
    template <class R> using in = R;
    static constexpr int parts = 1;
};

template <class T> struct traits<complex<T>> {
    using real = T;
    template <class R> using in = complex<R>;
    static constexpr int parts = 2;
};

template <class T> using real_t = typename traits<T>::real;
template <class T> using doubled = typename traits<T>::template in<double>;
template <class T> constexpr int parts_of = traits<T>::parts;

template <class R> DEVICE R re(R x) {
    return x;
}
template <class R> DEVICE R im(R) {
    return 0;
}
template <class R> DEVICE R conjugate(R x) {
    return x;
}
template <class R> DEVICE R re(complex<R> x) {
    return x.re;
}
template <class R> DEVICE R im(complex<R> x) {
    return x.im;
}
template <class R> DEVICE complex<R> conjugate(complex<R> x) {
    return {x.re, -x.im};
}

template <class T, class R> __host__ DEVICE T make(R real_part, R imaginary_part) {
    if constexpr (parts_of<T> == 2)
        return {real_t<T>(real_part), real_t<T>(imaginary_part)};
    else
        return (void)imaginary_part, T(real_part);
}

template <class T, class From> DEVICE T convert(From x) {
    return make<T>(re(x), im(x));
}

template <class R> DEVICE complex<R> operator+(complex<R> a, complex<R> b) {
    return {a.re + b.re, a.im + b.im};
}
template <class R> DEVICE complex<R> operator-(complex<R> a, complex<R> b) {
    return {a.re - b.re, a.im - b.im};
}
template <class R> DEVICE complex<R> operator-(complex<R> a) {
    return {-a.re, -a.im};
}
template <class R> DEVICE complex<R> operator*(R a, complex<R> b) {
    return {a * b.re, a * b.im};
}
template <class R> DEVICE complex<R> operator*(complex<R> a, complex<R> b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
template <class R> DEVICE void operator+=(complex<R> &a, complex<R> b) {
    a = a + b;
}

// |x|^2
template <class T> DEVICE double square(T x) {
    return double(re(x)) * re(x) + double(im(x)) * im(x);
}

// a b + c, in as few operations as there are.
template <class R> DEVICE R mad(R a, R b, R c) {
    return a * b + c;
}
template <class R> DEVICE complex<R> mad(complex<R> a, complex<R> b, complex<R> c) {
    return {a.re * b.re + (c.re - a.im * b.im), a.re * b.im + (c.im + a.im * b.re)};
}

// 1 / x to within a rounding error, for x and 1 / x that are normal numbers.
DEVICE double reciprocal(double x) {
    double guess;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));
    double error = fma(-x, guess, 1.0);
    guess = fma(guess, fma(error, error, error), guess);
    return fma(guess, fma(-x, guess, 1.0), guess);
}

// Neighbours in memory that are moved with one instruction.
template <class T, int N> struct alignas(N * sizeof(T) < 16 ? N * sizeof(T) : 16) pack { T at[N]; };

constexpr unsigned ALL_LANES = ~0u;

template <class T> DEVICE T from_lane(T x, int lane) {
    return make<T>(__shfl_sync(ALL_LANES, re(x), lane),
                   parts_of<T> == 2 ? __shfl_sync(ALL_LANES, im(x), lane) : 0);
}

template <class T> DEVICE T from_partner(T x, int mask) {
    return make<T>(__shfl_xor_sync(ALL_LANES, re(x), mask),
                   parts_of<T> == 2 ? __shfl_xor_sync(ALL_LANES, im(x), mask) : 0);
}

// Every lane gets the same bits.
template <class T> DEVICE T warp_sum(T x) {
#pragma unroll
    for (int mask = 16; mask; mask /= 2)
        x += from_partner(x, mask);
    return x;
}

// Reads what another thread block of this launch wrote, past the L1 cache.
template <class R> DEVICE R load_fresh(const R *p) {
    return __ldcg(p);
}
template <class R> DEVICE complex<R> load_fresh(const complex<R> *p) {
    const auto x =
        __ldcg(reinterpret_cast<const std::conditional_t<sizeof(R) == 4, float2, double2> *>(p));
    return {x.x, x.y};
}

template <class T> struct matrix {
    T *data;
    int64_t rows, cols, ld;
    explicit matrix(view v)
        : data(reinterpret_cast<T *>(v.data)), rows(v.rows), cols(v.cols), ld(v.ld) {}
    DEVICE T &operator()(int64_t row, int64_t col) const {
        return data[col * ld + row];
    }
};

template <class T> T *array_of(view v) {
    return reinterpret_cast<T *>(v.data);
}

// Calls `launch` with a value of the element's type.
template <class Launch> void for_type(element type, Launch launch) {
    if (type == ELEMENT_S)
        launch(float{});
    else if (type == ELEMENT_D)
        launch(double{});
    else if (type == ELEMENT_C)
        launch(complex<float>{});
    else
        launch(complex<double>{});
}

// The same, and returns the error of the CUDA calls that it made.
template <class Launch> cudaError_t with_type(element type, Launch launch) {
    for_type(type, launch);
    return cudaGetLastError();
}

inline unsigned blocks_for(int64_t count, int64_t each) {
    return unsigned(ceil_div(count, each));
}

// Kernels loop over what is past the grid's limit in y.
inline unsigned grid_height(int64_t count) {
    return unsigned(min64(count, 65535));
}

// The limit belongs to the kernel, not to the launch, and other threads launch it too: so `bytes`
// must be the same for every launch on a card.
template <class Kernel> void allow_shared(Kernel kernel, int bytes) {
    cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
}

// For a matrix of T.
template <class T> struct reflector {
    using W = doubled<T>;
    W tau, scale;
    double beta;
    DEVICE reflector(W head, double tail_squares, double above_squares = 0) {
        const householder h = make_householder({re(head), im(head)}, tail_squares, above_squares,
                                               sizeof(real_t<T>) == 4);
        tau = make<W>(h.tau.re, h.tau.im), scale = make<W>(h.scale.re, h.scale.im), beta = h.beta;
    }
};
