/* bigeig._native: the C API on DLPack arrays, without the GIL.
 *
 * The last axis of every matrix has stride 1, so C, which is column-major, sees its transpose. The
 * axes before the last two are a stack. The package chooses shapes and types, and knows which
 * arrays may be written: to nanobind all are read-only, as JAX's new arrays claim to be. */
#include "gil.h"

#include <bigeig/bigeig.h>
extern "C" {
#include "api/products.h"
#include "asymmetry.h"
#include "census.h"
#include "parallel.h"
}

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <optional>
#include <thread>
#include <unistd.h>

namespace nb = nanobind;
using namespace nb::literals;

namespace {

using array = nb::ndarray<nb::ro>;

[[noreturn]] void raise_status(bigeig_status status, const std::string &message) {
    nb::object type = nb::borrow(PyExc_RuntimeError);
    if (status == BIGEIG_ERROR_ARGUMENT || status == BIGEIG_ERROR_NOT_FINITE ||
        status == BIGEIG_ERROR_TRUNCATED)
        type = nb::borrow(PyExc_ValueError);
    if (status == BIGEIG_ERROR_DEVICE_MEMORY || status == BIGEIG_ERROR_HOST_MEMORY)
        type = nb::borrow(PyExc_MemoryError);
    if (status == BIGEIG_ERROR_NO_CONVERGENCE || status == BIGEIG_ERROR_NOT_POSITIVE_DEFINITE ||
        status == BIGEIG_ERROR_VERIFY)
        type = nb::module_::import_("numpy.linalg").attr("LinAlgError");
    PyErr_Format(type.ptr(), "%s", message.c_str());
    throw nb::python_error();
}

void check(bigeig_status status) {
    if (status)
        raise_status(status, bigeig_last_error(nullptr));
}

/* ---- Arrays ---- */

/* An axis counted from the end: 1 is the last. */
int64_t extent(const array &x, size_t axis) {
    return static_cast<int64_t>(x.shape(x.ndim() - axis));
}

/* The stride of an axis of length 1 may be anything. */
int64_t leading_dimension(const array &x) {
    return extent(x, 2) > 1 && extent(x, 1) > 0 ? x.stride(x.ndim() - 2)
                                                : std::max<int64_t>(extent(x, 1), 1);
}

/* Where a member of a stack begins. Members have `axes` axes. */
void *member(const array &x, size_t axes, size_t index) {
    char *start = static_cast<char *>(const_cast<void *>(x.data()));
    for (size_t axis = x.ndim() - axes; axis-- > 0; index /= x.shape(axis))
        start += static_cast<int64_t>(index % x.shape(axis) * x.itemsize()) * x.stride(axis);
    return start;
}

/* The entries from each member of a stack to the next, if that is the same for all. */
std::optional<int64_t> even_stride(const array &x, size_t axes) {
    int64_t stride = 0, members = 1;
    for (size_t axis = x.ndim() - axes; axis-- > 0; members *= int64_t(x.shape(axis))) {
        if (x.shape(axis) > 1 && members == 1)
            stride = x.stride(axis);
        else if (x.shape(axis) > 1 && x.stride(axis) != members * stride)
            return std::nullopt;
    }
    return stride;
}

template <class T> T *entries(const array &x) {
    return static_cast<T *>(member(x, 2, 0));
}

/* Calls use(zero, create, set, get) with a precision's routines for resident matrices. */
template <class Use> bigeig_status with_routines(char precision, Use use) {
#define ROUTINES(p) bigeig_##p##matrix_create, bigeig_##p##matrix_set, bigeig_##p##matrix_get
    return precision == 's'   ? use(0.F, ROUTINES(s))
           : precision == 'd' ? use(0., ROUTINES(d))
           : precision == 'c' ? use(bigeig_complex_float(), ROUTINES(c))
                              : use(bigeig_complex_double(), ROUTINES(z));
}

nb::dlpack::dtype type_of(char precision) {
    return precision == 's'   ? nb::dtype<float>()
           : precision == 'd' ? nb::dtype<double>()
           : precision == 'c' ? nb::dtype<bigeig_complex_float>()
                              : nb::dtype<bigeig_complex_double>();
}

/* A member of a stack, as C sees it. */
view view_of_member(const array &x, size_t index) {
    const bool complex = x.dtype().code == uint8_t(nb::dlpack::dtype_code::Complex);
    const bool single = x.itemsize() == (complex ? 8 : 4);
    const element type =
        complex ? (single ? ELEMENT_C : ELEMENT_Z) : (single ? ELEMENT_S : ELEMENT_D);
    return view_of(member(x, 2, index), type, extent(x, 1), extent(x, 2), leading_dimension(x));
}

/* Writes the three numbers of each row of a stack in host memory to `found`, which is packed. */
void measure_stack(const array &x, bool upper, const array &found) {
    if (!found.size())
        return;
    struct state {
        const array &x;
        callbacks python;
    } own{x, {}};
    const host_stack stack = {
        int64_t(found.size()) / (3 * extent(x, 1)),
        [](void *user, int64_t i) {
            return view_of_member(static_cast<state *>(user)->x, size_t(i));
        },
        [](void *user) { return static_cast<state *>(user)->python.interrupted([] {}); }, &own};
    if (!own.python.during(
            [&] { return measure_asymmetry(&stack, upper, entries<asymmetry>(found)); }))
        throw std::bad_alloc();
}

/* ---- Contexts ---- */

using settings = std::map<std::string, std::string>;

std::shared_ptr<bigeig_config> config_of(const settings &given) {
    bigeig_config *made = nullptr;
    check(bigeig_config_create(&made));
    std::shared_ptr<bigeig_config> config(made, bigeig_config_destroy);
    for (const auto &[name, value] : given)
        check(bigeig_config_set(made, name.c_str(), value.c_str()));
    return config;
}

struct context {
    bigeig_context *handle = nullptr;
    nb::callable reclaim;
    pid_t process = getpid();
    std::timed_mutex in_use;
    std::thread::id caller; /* who holds that lock. The GIL guards this and `dropped`. */
    /* Matrices that Python dropped during a call. To destroy them then would wait for that call,
     * with the GIL that its callbacks need. */
    std::vector<bigeig_matrix *> dropped;

    context(const settings &given, nb::callable release_pools) : reclaim(std::move(release_pools)) {
        const auto config = config_of(given);
        check(without_gil([&] { return bigeig_create(&handle, config.get()); }));
    }
    context(const context &) = delete;
    ~context() {
        bigeig_destroy(handle);
    }

    /* CUDA's number for each device, or -1. */
    std::vector<int> gpus() const {
        std::vector<int> numbers(static_cast<size_t>(bigeig_device_count(handle)));
        for (size_t i = 0; i < numbers.size(); i++)
            numbers[i] = bigeig_device_gpu(handle, static_cast<int>(i));
        return numbers;
    }

    std::unique_lock<std::timed_mutex> lock() {
        if (process != getpid()) /* the lock's holder may not exist here */
            throw nb::value_error("the context was made before a fork; make one in this process");
        if (caller == std::this_thread::get_id())
            throw std::runtime_error("a callback or signal handler used a context during its call");
        return wait_for(in_use);
    }

    void destroy_dropped() {
        for (; caller == std::thread::id() && !dropped.empty(); dropped.pop_back())
            bigeig_matrix_destroy(dropped.back());
    }

    /* A cpu device would take a GPU's address for the host's. */
    void check_reach(const array &x) const {
        const int where = x.is_valid() ? x.device_type() : nb::device::cpu::value;
        if (where == nb::device::cpu::value || where == nb::device::cuda_host::value)
            return;
        if (where != nb::device::cuda::value && where != nb::device::cuda_managed::value)
            throw nb::value_error("an array is neither on the host nor on a CUDA GPU");
        if (bigeig_device_gpu(handle, 0) < 0)
            throw nb::value_error(CUDA_MAJOR
                                      ? "an array is on a GPU, and the context has only cpu devices"
                                      : "an array is on a GPU, and bigeig was built without CUDA; "
                                        "install it again with nvcc on the PATH");
    }
};

/* The C calls behind one Python call. Threads that share a context run one after another. */
class call : public callbacks {
  public:
    call(context &on, uintptr_t stream, nb::object progress = nb::none())
        : owner(on), lock(on.lock()), progress(std::move(progress)) {
        owner.caller = std::this_thread::get_id();
        bigeig_set_stream(owner.handle, reinterpret_cast<void *>(stream)); // NOLINT(*int-to-ptr)
        bigeig_set_progress(owner.handle, on_progress, this);
        bigeig_set_reclaim(owner.handle, on_shortage, this);
    }
    call(const call &) = delete;
    ~call() {
        owner.caller = {};
        owner.destroy_dropped();
    }

    /* Runs work(step) for each step, until one fails. Raises what a callback raised. */
    template <class Work> bigeig_status attempt(Work work, size_t count = 1) {
        steps = count;
        return during([&] {
            bigeig_status last = BIGEIG_SUCCESS;
            while (step < steps && !on_progress(this, BIGEIG_STAGE_SETUP, 0) &&
                   !(last = work(step)))
                step++;
            return last;
        });
    }

    template <class Work> void run(Work work) {
        if (const bigeig_status status = attempt(work))
            raise_status(status, bigeig_last_error(owner.handle));
    }

  private:
    context &owner;
    std::unique_lock<std::timed_mutex> lock;
    nb::object progress;
    size_t steps = 1, step = 0;

    static int on_progress(void *user, bigeig_stage stage, double done) {
        call &self = *static_cast<call *>(user);
        return self.interrupted([&] {
            if (!self.progress.is_none())
                self.progress(bigeig_stage_name(stage),
                              (double(self.step) + done) / double(self.steps));
        });
    }

    static void on_shortage(void *user) {
        call &self = *static_cast<call *>(user);
        self.in_python([&] { self.owner.reclaim(self.owner.gpus()); });
    }
};

/* ---- Plans ---- */

/* The fields of bigeig.Plan. A job that does not fit has a plan too. */
nb::dict describe(bigeig_status status, const bigeig_plan &plan, const char *message) {
    if (status && status != BIGEIG_ERROR_DEVICE_MEMORY)
        raise_status(status, message);
    uint64_t fullest = 0;
    for (const bigeig_memory &device : plan.device)
        fullest = std::max(fullest, device.bytes);
    nb::dict fields;
    fields["fits"] = !status;
    fields["reason"] = message;
    fields["method"] = bigeig_method_name(plan.method);
    fields["devices"] = plan.devices;
    fields["rounds"] = plan.rounds;
    fields["device_bytes"] = fullest;
    fields["host_bytes"] = plan.host.bytes;
    fields["seconds"] = plan.seconds;
    fields["exact_seconds"] = plan.exact_seconds;
    return fields;
}

nb::dict plan_here(context &on, const bigeig_job &job) {
    bigeig_plan plan{};
    plan.size = sizeof plan;
    call planning(on, 0);
    const bigeig_status status =
        planning.attempt([&](size_t) { return bigeig_plan_solve(on.handle, &job, &plan); });
    return describe(status, plan, bigeig_last_error(on.handle));
}

/* Whether a context of one device can do the job. Any other failure is left to the solve. */
bool holds(context &on, const bigeig_job &job, bool with_host_memory) {
    bigeig_plan plan{};
    plan.size = sizeof plan;
    const bigeig_status status =
        call(on, 0).attempt([&](size_t) { return bigeig_plan_solve(on.handle, &job, &plan); });
    return status ? status != BIGEIG_ERROR_DEVICE_MEMORY
                  : with_host_memory || plan.least_device_bytes <= plan.available[0];
}

nb::dict plan_on(int gpus, const char *size, const settings &given, const bigeig_job &job) {
    uint64_t bytes = 0;
    if (bigeig_parse_size(size, &bytes) || !bytes)
        raise_status(BIGEIG_ERROR_ARGUMENT, "device_memory is \"" + std::string(size) +
                                                "\"; expected a size such as 40GiB or 80GB");
    bigeig_plan plan{};
    plan.size = sizeof plan;
    const bigeig_status status =
        bigeig_plan_solve_on(config_of(given).get(), gpus, bytes, &job, &plan);
    return describe(status, plan, bigeig_last_error(nullptr));
}

/* ---- Resident matrices ---- */

/* Of zeros. Its rows and columns are C's. */
struct matrix {
    std::shared_ptr<context> owner;
    char precision;
    bigeig_matrix *handle = nullptr;

    matrix(std::shared_ptr<context> on, char precision, char shape, int64_t m, int64_t n)
        : owner(std::move(on)), precision(precision) {
        call(*owner, 0).run([&](size_t) {
            return with_routines(precision, [&](auto, auto create, auto...) {
                return create(owner->handle, &handle, shape, m, n, nullptr, 0);
            });
        });
    }
    matrix(const matrix &) = delete;
    ~matrix() {
        owner->dropped.push_back(handle);
        owner->destroy_dropped();
    }

    void move_block(bool setting, int64_t row, int64_t col, const array &x) const {
        owner->check_reach(x);
        call(*owner, 0).run([&](size_t) {
            return with_routines(precision, [&](auto zero, auto, auto set, auto get) {
                const auto by = [&](auto routine) {
                    return routine(handle, row, col, extent(x, 1), extent(x, 2),
                                   entries<decltype(zero)>(x), leading_dimension(x));
                };
                return setting ? by(set) : by(get);
            });
        });
    }

    /* It takes addresses, since passing two tensors by DLPack takes as long as a small product. */
    void multiply(char of_vectors, char trans, int64_t count, bigeig_complex_double alpha,
                  uintptr_t x, int64_t ldx, bool x_by_rows, uintptr_t y, int64_t ldy) const {
        const product_arguments given = {element(std::string_view("sdcz").find(of_vectors)),
                                         false,
                                         trans,
                                         count,
                                         {alpha.real(), alpha.imag()},
                                         {0, 0},
                                         reinterpret_cast<void *>(x), // NOLINT(*int-to-ptr)
                                         reinterpret_cast<void *>(y), // NOLINT(*int-to-ptr)
                                         ldx,
                                         ldy,
                                         x_by_rows};
        call(*owner, 0).run([&](size_t) { return multiply_matrix(handle, &given); });
    }
};

/* ---- Operands ---- */

/* An array or a stack, a resident matrix, a Visitor of _source.py, a Compressed of _sparse.py,
 * None; or a function that allocates so many vectors of length n, and keeps them. */
class operand {
  public:
    operand(const context &on, call &during, nb::handle given, char precision, int64_t n = 0,
            char fact = 0)
        : during(during), given(given), type(type_of(precision)) {
        in_c.fact = static_cast<unsigned char>(fact);
        in_c.user = this;
        in_c.size = sizeof in_c;
        if (nb::isinstance<matrix>(given)) {
            in_c.matrix = nb::cast<const matrix &>(given).handle;
        } else if (nb::isinstance<nb::tuple>(given) && nb::len(given) == 3) {
            const auto address = [&](int i) {
                return member(nb::cast<array>(given[i], false), 1, 0);
            };
            in_c.starts = static_cast<int64_t *>(address(0));
            in_c.rows = static_cast<int64_t *>(address(1));
            in_c.array = address(2);
        } else if (nb::isinstance<nb::tuple>(given)) {
            in_c.callback = visit;
            in_c.on_gpu = nb::cast<bool>(given[1]);
        } else if (nb::isinstance<nb::callable>(given)) {
            in_c.allocate = allocate;
            in_c.ld = n;
        } else if (!given.is_none()) {
            stack = nb::cast<array>(given, false);
            on.check_reach(stack);
            in_c.ld = leading_dimension(stack);
        }
    }
    operand(const operand &) = delete;

    const bigeig_operand *at(size_t index) {
        if (stack.is_valid())
            in_c.array = member(stack, 2, index);
        return given.is_none() ? nullptr : &in_c;
    }

    void has_been_factored() {
        in_c.fact = in_c.fact ? 'F' : 0;
    }

    /* A single matrix is shared by all of a stack. */
    std::optional<int64_t> stride() const {
        return stack.is_valid() ? even_stride(stack, 2) : 0;
    }

  private:
    call &during;
    nb::handle given;
    nb::dlpack::dtype type;
    array stack;
    bigeig_operand in_c{};

    template <class Kind> nb::object lend(const bigeig_block &b, int where) const {
        return nb::ndarray<Kind>(b.entries, {size_t(b.cols), size_t(b.rows)}, nb::handle(),
                                 {b.ld, 1}, type, where, std::max(b.gpu, 0))
            .cast(nb::rv_policy::reference);
    }

    static int visit(void *user, const bigeig_block *b) {
        const operand &self = *static_cast<operand *>(user);
        return !self.during.in_python([&] {
            self.given[0](b->gpu < 0 ? self.lend<nb::numpy>(*b, nb::device::cpu::value)
                                     : self.lend<nb::array_api>(*b, nb::device::cuda::value),
                          nb::make_tuple(b->row, b->col, b->rows, b->cols));
        });
    }

    static void *allocate(void *user, int64_t columns) {
        const operand &self = *static_cast<operand *>(user);
        void *made = nullptr;
        self.during.in_python([&] { made = member(nb::cast<array>(self.given(columns)), 2, 0); });
        return made;
    }
};

void fill(const matrix &m, nb::handle source, uintptr_t stream) {
    call during(*m.owner, stream);
    operand from(*m.owner, during, source, m.precision);
    during.run([&](size_t) { return bigeig_matrix_fill(m.handle, from.at(0)); });
}

/* ---- Eigenproblems ---- */

/* A GPU ends a job of this order in a tenth of a second, of which reports would take a part. */
constexpr int64_t UNWATCHED_ORDER = 4096;

/* C's message, unless that is about an entry, which Python names in its own way. With
 * `is_transposed`, the rows of the matrix that C sees are those of the user's. */
std::string solver_message(const context &on, bool is_transposed, const std::string &which,
                           bool c_knows_which) {
    int64_t row = 0, col = 0;
    const int matrix = bigeig_last_bad_entry(on.handle, &row, &col);
    if (!matrix)
        return (c_knows_which ? "" : which) + bigeig_last_error(on.handle);
    if (!is_transposed)
        std::swap(row, col);
    return which + (matrix == 1 ? "a[" : "b[") + std::to_string(row) + ", " + std::to_string(col) +
           "] is NaN or infinite";
}

/* Returns the fewest and the most eigenvalues that a member has in the range. z may be a itself.
 * C takes the whole stack at once, unless the members of an array lie unevenly. */
nb::tuple solve(context &on, const bigeig_job &job, nb::handle a, nb::handle b, int fact,
                const array &w, nb::handle z, bool is_transposed, char uplo, char range, double vl,
                double vu, int64_t il, int64_t iu, uintptr_t stream, nb::object progress) {
    on.check_reach(w);
    std::vector<int64_t> found(w.size() / w.shape(w.ndim() - 1), -1);
    call during(on, stream, std::move(progress));
    if (found.size() == 1 && job.n <= UNWATCHED_ORDER && bigeig_device_gpu(on.handle, 0) >= 0)
        bigeig_set_progress(on.handle, nullptr, nullptr);
    operand of_a(on, during, a, job.precision), of_b(on, during, b, job.precision, 0, char(fact)),
        of_z(on, during, z, job.precision, job.n);
    const bool even = of_a.stride() && of_b.stride() && of_z.stride();
    const bigeig_stack stack = {sizeof stack,
                                even ? int64_t(found.size()) : 1,
                                of_a.stride().value_or(0),
                                of_b.stride().value_or(0),
                                extent(w, 1),
                                of_z.stride().value_or(0)};
    const auto solve_from = [&](size_t i) {
        if (i)
            of_b.has_been_factored();
        return bigeig_solve_stack(on.handle, &job, &stack, range, uplo, of_a.at(i), of_b.at(i), vl,
                                  vu, il, iu, &found[i], member(w, 1, i), of_z.at(i));
    };
    if (const bigeig_status status = during.attempt(solve_from, even ? 1 : found.size())) {
        const auto failed = std::find_if(found.begin(), found.end(), [&](int64_t count) {
            return count < 0 || (job.columns && count > job.columns);
        });
        const std::string which =
            "matrix " + std::to_string(failed - found.begin()) + " of the stack: ";
        raise_status(status,
                     solver_message(on, is_transposed, found.size() > 1 ? which : "", even));
    }
    const auto [fewest, most] = std::minmax_element(found.begin(), found.end());
    return nb::make_tuple(*fewest, *most);
}

} // namespace

NB_MODULE(_native, m) {
    nb::set_leak_warnings(false); /* daemon threads keep their objects */
    m.attr("version") = bigeig_version();
    m.attr("cuda_major") = CUDA_MAJOR;
    m.def("strides", [](const array &x) {
        return std::vector<int64_t>(x.stride_ptr(), x.stride_ptr() + x.ndim());
    });
    m.def("is_evenly_stacked", [](const array &x) { return even_stride(x, 2).has_value(); });
    m.def("measure_asymmetry", measure_stack);
    m.def("copy", [](const array &to, const array &from) {
        without_gil([&] {
            copy_in_parallel(view_of_member(to, 0), view_of_member(from, 0));
            return true;
        });
    });
    m.def("visible_gpus", [] { return without_gil(visible_gpus); });
    m.def("check_settings", [](const settings &given) { config_of(given); });
    m.def("plan_on", plan_on);
    nb::class_<bigeig_job>(m, "Job").def(
        "__init__",
        [](bigeig_job *job, int64_t n, int64_t columns, char precision, char jobz, int itype,
           bool resident) { *job = {sizeof *job, n, columns, precision, jobz, itype, resident}; });
    nb::class_<context>(m, "Context")
        .def(nb::init<const settings &, nb::callable>())
        .def("gpus", &context::gpus)
        .def("check_reach", &context::check_reach)
        .def("plan", plan_here)
        .def("holds", holds)
        .def("solve", solve, "job"_a, "a"_a, "b"_a.none(), "fact"_a, "w"_a, "z"_a.none(),
             "is_transposed"_a, "uplo"_a, "range"_a, "vl"_a, "vu"_a, "il"_a, "iu"_a, "stream"_a,
             "progress"_a.none());
    nb::class_<matrix>(m, "Matrix")
        .def(nb::init<std::shared_ptr<context>, char, char, int64_t, int64_t>())
        .def("fill", fill)
        .def("move_block", &matrix::move_block)
        .def("multiply", &matrix::multiply);
}
