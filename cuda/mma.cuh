// Small matrix products by one warp, and the copies that feed them.
//
// Lane 4 g + t holds, of a 16 by 8 matrix, two entries of row g and then two of row g + 8; of an
// 8 by 8 right factor, two entries of column g. In a result they are in columns 2 t and 2 t + 1. In
// the factors any two inner indices will do that both agree on, so a result can be a left factor.
#pragma once

#include "scalar.cuh"

// Single precision is widened on the cards whose tensor cores are fast in double.
#if !defined(__CUDA_ARCH__) || HAS_FAST_TENSOR_CORES(__CUDA_ARCH__ / 10)
template <class T> using wide_real = double;
#else
template <class T> using wide_real = real_t<T>;
#endif
template <class T> using wide = typename traits<T>::template in<wide_real<T>>;

// Elsewhere, the kernels with most of the flops keep tiles in registers, and the others emulate.
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
template <class T> constexpr bool ON_TENSOR_CORES = sizeof(wide_real<T>) == 8;
#else
template <class T> constexpr bool ON_TENSOR_CORES = false;
#endif

template <class R>
__device__ __noinline__ pack<R, 4> product_by_shuffles(pack<R, 4> c, pack<R, 4> a, R b0, R b1) {
    const int lane = threadIdx.x % 32, row = lane / 4 * 4, col = lane % 4 * 8;
#pragma unroll
    for (int t = 0; t < 4; t++)
#pragma unroll
        for (int k = 0; k < 2; k++) {
            const R upper = from_lane(a.at[k], row + t), lower = from_lane(a.at[2 + k], row + t);
            const R left = from_lane(k ? b1 : b0, col + t),
                    right = from_lane(k ? b1 : b0, col + 4 + t);
            c = {{mad(upper, left, c.at[0]), mad(upper, right, c.at[1]), mad(lower, left, c.at[2]),
                  mad(lower, right, c.at[3])}};
        }
    return c;
}

// c += a b
template <class R> DEVICE void mma(R (&c)[4], const R (&a)[4], R b0, R b1) {
#if __CUDA_ARCH__ >= 800
    if constexpr (sizeof(R) == 8) {
#if __CUDA_ARCH__ >= 900
        asm volatile("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 "
                     "{%0,%1,%2,%3},{%4,%5,%6,%7},{%8,%9},{%0,%1,%2,%3};"
                     : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
                     : "d"(a[0]), "d"(a[2]), "d"(a[1]), "d"(a[3]), "d"(b0), "d"(b1));
#else
#pragma unroll
        for (int i = 0; i < 4; i++)
            asm volatile(
                "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1},{%2},{%3},{%0,%1};"
                : "+d"(c[i % 2 * 2]), "+d"(c[i % 2 * 2 + 1])
                : "d"(a[i % 2 * 2 + i / 2]), "d"(i / 2 ? b1 : b0));
#endif
    } else
#endif
    {
        const pack<R, 4> sum =
            product_by_shuffles<R>({{c[0], c[1], c[2], c[3]}}, {{a[0], a[1], a[2], a[3]}}, b0, b1);
#pragma unroll
        for (int i = 0; i < 4; i++)
            c[i] = sum.at[i];
    }
}

// A 16 by 8 sum of products, real or complex.
template <class W> struct tile_sum {
    real_t<W> part[parts_of<W>][4] = {};

    DEVICE void add(const W (&a)[4], W b0, W b1) {
        const real_t<W> a_re[4] = {re(a[0]), re(a[1]), re(a[2]), re(a[3])};
        mma(part[0], a_re, re(b0), re(b1));
        if constexpr (parts_of<W> == 2) {
            const real_t<W> a_im[4] = {im(a[0]), im(a[1]), im(a[2]), im(a[3])};
            mma(part[1], a_re, im(b0), im(b1));
            mma(part[0], a_im, -im(b0), -im(b1));
            mma(part[1], a_im, re(b0), re(b1));
        }
    }

    DEVICE void add_to(int i, W a, W b) {
        const W sum = mad(a, b, (*this)[i]);
        part[parts_of<W> - 1][i] = im(sum), part[0][i] = re(sum);
    }

    DEVICE W operator[](int i) const {
        return make<W>(part[0][i], part[parts_of<W> - 1][i]);
    }
};

DEVICE unsigned address_of(const void *shared) {
    return unsigned(__cvta_generic_to_shared(shared));
}

#if __CUDA_ARCH__ >= 900
// Orders this thread's use of shared memory with that of the copy engine, and of wgmma.
DEVICE void order_with_copy_engine() {
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}
#endif

// Starts a copy of 16 bytes to shared memory. Those after the first `valid` are zeros.
DEVICE void copy_some_async(void *to, const void *from, int valid) {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(address_of(to)), "l"(from),
                 "r"(valid)
                 : "memory");
#else
    (void)to, (void)from, (void)valid, __trap();
#endif
}

// Starts a copy to shared memory, of zeros if the source does not exist.
template <int BYTES> DEVICE void copy_async(void *to, const void *from, bool exists = true) {
#if __CUDA_ARCH__ >= 800
    const int valid = exists ? BYTES : 0;
    if constexpr (BYTES == 16)
        copy_some_async(to, from, valid);
    else
        asm volatile("cp.async.ca.shared.global [%0], [%1], %3, %2;" ::"r"(address_of(to)),
                     "l"(from), "r"(valid), "n"(BYTES)
                     : "memory");
#else
    using words = pack<int, BYTES / 4>;
    *static_cast<words *>(to) = exists ? *static_cast<const words *>(from) : words{};
#endif
}

// Ends a batch of this thread's copies.
DEVICE void commit_copies() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

// Waits for all but its last PENDING batches.
template <int PENDING> DEVICE void wait_for_copies() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_group %0;" ::"n"(PENDING) : "memory");
#endif
}

// The thread block calls load(slot) `count` times, and use(slot) on each once it has arrived, with
// 1 to 3 slots of shared memory in rotation.
template <class Load, class Use> DEVICE void pipeline(int count, int slots, Load load, Use use) {
    int next = 0;
    for (int i = 1 - slots; i < count; i++) {
        if (i + slots <= count)
            load(next);
        commit_copies();
        next = next + 1 == slots ? 0 : next + 1;
        if (i < 0)
            continue;
        if (slots == 3)
            wait_for_copies<2>();
        else if (slots == 2)
            wait_for_copies<1>();
        else
            wait_for_copies<0>();
        __syncthreads();
        use(next);
        __syncthreads();
    }
}
