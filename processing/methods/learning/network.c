/* Trains a multilayer perceptron with one hidden layer of rectified linear units. Adam (Kingma and
 * Ba 2015) minimises the cross-entropy, with an L2 penalty on the weights. Sums have a fixed order
 * and no function comes from the C library, so every machine gets the same model. */
#include "methods/learning/model.h"
#include "methods/learning/random.h"

enum {
    UNITS = NADIR_HIDDEN_UNITS,
    BATCH_SIZE = 200,
    MAX_EPOCHS = 100,
    MAX_BATCHES = 2000,   /* after which no epoch begins, so that large training sets take fewer */
    MAX_IDLE_EPOCHS = 10, /* in which the loss does not fall by the tolerance */
};

static const double learning_rate = 0.01, l2_penalty = 0.01, loss_tolerance = 1e-4;
static const double mean_decay = 0.9, square_decay = 0.999, epsilon = 1e-8;

/* The weights of unused units would else decay into subnormal numbers, which are slow. */
static const double smallest_weight = 1e-12;

/* Adam's moving averages of a parameter's gradient. */
typedef struct {
    double mean, square;
} Moments;

/* Four floats, which every instruction set has room for. */
typedef float Quad __attribute__((vector_size(4 * sizeof(float)), aligned(sizeof(float))));

/* What a sample of the batch gave on its way through the network, and back. */
typedef struct {
    float units[UNITS], unit_errors[UNITS];
    float inputs[NADIR_MAX_MODEL_BANDS];
    float errors[NADIR_MAX_CLASSES + NADIR_LANES]; /* of the classes */
} Trace;

/* Floats, or rows of one for each unit, that begin `stride` floats apart. */
typedef struct {
    const float *first;
    ptrdiff_t stride;
} Strided;

typedef struct {
    NadirClassifier *model;
    Trace *traces;
    Moments *moments;                /* for each float of the model after its header */
    double mean_power, square_power; /* the decays, to the power of the steps so far */
    double rate;                     /* of this step */
    guint8 class_of[256];            /* of each label */
} Trainer;

static float *terms_of(NadirClassifier *model, int index)
{
    return (float *)nadir_model_terms(model, index);
}

static float *biases_of(NadirClassifier *model)
{
    return (float *)nadir_network_biases(model);
}

static NadirNetworkInput *input_of(NadirClassifier *model, int band)
{
    return (NadirNetworkInput *)nadir_network_inputs(model) + band;
}

/* A constant band gets a scale of 0. */
static void standardise(NadirNetworkInput *input, const NadirSamples *samples, int band)
{
    double sum = 0;
    for (int i = 0; i < samples->count; i++)
        sum += nadir_samples_at(samples, i)->values[band];
    const double mean = sum / samples->count;
    double squares = 0;
    for (int i = 0; i < samples->count; i++) {
        const double difference = nadir_samples_at(samples, i)->values[band] - mean;
        squares += difference * difference;
    }
    const double deviation = sqrt(squares / samples->count);
    if (deviation > fmax(1e-9 * fabs(mean), 1e-30)) {
        input->scale = (float)(1 / deviation);
        input->offset = (float)(-mean / deviation);
    }
}

/* Glorot's uniform initialisation, for a layer with so many inputs and outputs together. */
static void randomise(float *parameters, int count, int connections, guint64 *state)
{
    const double bound = sqrt(6.0 / connections);
    for (int i = 0; i < count; i++)
        parameters[i] = (float)(bound * (2 * nadir_random_share(state) - 1));
}

static void initialise(NadirClassifier *model, const NadirSamples *samples, guint64 *state)
{
    for (int band = 0; band < model->band_count; band++) {
        standardise(input_of(model, band), samples, band);
        randomise(input_of(model, band)->weights, UNITS, model->band_count + UNITS, state);
    }
    randomise(biases_of(model), UNITS, model->band_count + UNITS, state);
    for (int i = 0; i < model->class_count; i++)
        randomise(terms_of(model, i), UNITS + 1, UNITS + model->class_count, state);
}

/* Adds up rows, each times its factor. */
static void add_rows(float *sums, Strided rows, Strided factors, int count)
{
    Quad totals[UNITS / 4];
    memcpy(totals, sums, sizeof totals);
    for (int i = 0; i < count; i++) {
        const Quad *row = (const Quad *)(rows.first + i * rows.stride);
        const float factor = factors.first[i * factors.stride];
        NADIR_UNROLL
        for (int j = 0; j < UNITS / 4; j++)
            totals[j] += row[j] * factor;
    }
    memcpy(sums, totals, sizeof totals);
}

static float dot_product(const float *a, const float *b)
{
    Quad sums = {0};
    NADIR_UNROLL
    for (int j = 0; j < UNITS / 4; j++)
        sums += ((const Quad *)a)[j] * ((const Quad *)b)[j];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/* Leaves each class's logit, less the highest, in `errors`. */
static void propagate(const NadirClassifier *model, const NadirSample *sample, Trace *trace)
{
    const NadirNetworkInput *inputs = nadir_network_inputs(model);
    for (int band = 0; band < model->band_count; band++)
        trace->inputs[band] = sample->values[band] * inputs[band].scale + inputs[band].offset;
    memcpy(trace->units, nadir_network_biases(model), sizeof trace->units);
    add_rows(trace->units, (Strided){inputs->weights, sizeof *inputs / sizeof(float)},
             (Strided){trace->inputs, 1}, model->band_count);
    for (int i = 0; i < UNITS; i++)
        trace->units[i] = MAX(trace->units[i], 0);
    float highest = -INFINITY;
    for (int i = 0; i < model->class_count; i++) {
        const float *terms = nadir_model_terms(model, i);
        trace->errors[i] = dot_product(terms, trace->units) + terms[UNITS];
        highest = MAX(highest, trace->errors[i]);
    }
    for (int i = 0; i < model->class_count; i++)
        trace->errors[i] -= highest;
}

/* Turns the logits into the errors of their softmax, and gives the sample's loss. */
static float find_errors(int class_count, int truth, float *errors)
{
    for (int i = 0; i < class_count; i += NADIR_LANES)
        nadir_vector_store(errors + i, nadir_softmax_exp(nadir_vector_load(errors + i)));
    float total = 0;
    for (int i = 0; i < class_count; i++)
        total += errors[i];
    const float scale = 1 / total;
    for (int i = 0; i < class_count; i++)
        errors[i] *= scale;
    const float loss = -nadir_log(errors[truth]);
    errors[truth] -= 1;
    for (int i = class_count; i < nadir_whole_vectors(class_count); i++)
        errors[i] = 0;
    return loss;
}

static void propagate_back(const NadirClassifier *model, Trace *trace)
{
    memset(trace->unit_errors, 0, sizeof trace->unit_errors);
    add_rows(trace->unit_errors, (Strided){nadir_model_terms(model, 0), UNITS + 1},
             (Strided){trace->errors, 1}, model->class_count);
    for (int i = 0; i < UNITS; i++)
        trace->unit_errors[i] *= (float)(trace->units[i] > 0);
}

/* Takes Adam's step for one of the model's parameters. */
static void update(const Trainer *trainer, float *parameter, double gradient)
{
    Moments *moments = trainer->moments + (parameter - terms_of(trainer->model, 0));
    moments->mean += (1 - mean_decay) * (gradient - moments->mean);
    moments->square += (1 - square_decay) * (gradient * gradient - moments->square);
    const double value =
        *parameter - trainer->rate * moments->mean / (sqrt(moments->square) + epsilon);
    *parameter = fabs(value) > smallest_weight ? (float)value : 0;
}

/* The same for a row, whose gradient is the batch's rows times their factors. */
static void update_row(const Trainer *trainer, float *parameters, Strided rows, Strided factors,
                       double penalty, int batch_size)
{
    float sums[UNITS] = {0};
    add_rows(sums, rows, factors, batch_size);
    const double share = 1.0 / batch_size;
    for (int i = 0; i < UNITS; i++)
        update(trainer, &parameters[i], (sums[i] + penalty * parameters[i]) * share);
}

static void take_step(Trainer *trainer, int batch_size)
{
    NadirClassifier *model = trainer->model;
    const Trace *traces = trainer->traces;
    const ptrdiff_t stride = sizeof *traces / sizeof(float);
    trainer->mean_power *= mean_decay;
    trainer->square_power *= square_decay;
    trainer->rate = learning_rate * sqrt(1 - trainer->square_power) / (1 - trainer->mean_power);
    for (int i = 0; i < model->class_count; i++) {
        update_row(trainer, terms_of(model, i), (Strided){traces->units, stride},
                   (Strided){&traces->errors[i], stride}, l2_penalty, batch_size);
        double error = 0;
        for (int sample = 0; sample < batch_size; sample++)
            error += traces[sample].errors[i];
        update(trainer, terms_of(model, i) + UNITS, error / batch_size);
    }
    const Strided unit_errors = {traces->unit_errors, stride};
    update_row(trainer, biases_of(model), unit_errors, (Strided){&(float){1}, 0}, 0, batch_size);
    for (int band = 0; band < model->band_count; band++)
        update_row(trainer, input_of(model, band)->weights, unit_errors,
                   (Strided){&traces->inputs[band], stride}, l2_penalty, batch_size);
}

/* Gives the sum of the samples' losses. A loop for each stage lets the CPU overlap them. */
static double train_batch(Trainer *trainer, const NadirSamples *samples, const int *batch, int size)
{
    const NadirClassifier *model = trainer->model;
    for (int i = 0; i < size; i++)
        propagate(model, nadir_samples_at(samples, batch[i]), &trainer->traces[i]);
    double loss = 0;
    for (int i = 0; i < size; i++)
        loss += find_errors(model->class_count,
                            trainer->class_of[nadir_samples_at(samples, batch[i])->label],
                            trainer->traces[i].errors);
    for (int i = 0; i < size; i++)
        propagate_back(model, &trainer->traces[i]);
    take_step(trainer, size);
    return loss;
}

/* Shuffles the order of the samples, goes through them once, and gives their mean loss. */
static double train_epoch(Trainer *trainer, const NadirSamples *samples, int *order, guint64 *state)
{
    for (int i = samples->count - 1; i > 0; i--) {
        const int other = nadir_random_below(state, i + 1);
        const int sample = order[other];
        order[other] = order[i];
        order[i] = sample;
    }
    /* Batches are of one size, since a last one of a few samples would take a wild step. */
    const gint64 batch_count = nadir_divide_up(samples->count, BATCH_SIZE);
    double loss = 0;
    for (int batch = 0; batch < batch_count; batch++) {
        const int first = (int)((gint64)batch * samples->count / batch_count);
        const int end = (int)((gint64)(batch + 1) * samples->count / batch_count);
        loss += train_batch(trainer, samples, order + first, end - first);
    }
    return loss / samples->count;
}

NadirClassifier *nadir_network_train(NadirRun *run, const NadirSamples *samples,
                                     NadirClassifier header, int seed, GError **error)
{
    g_autofree NadirClassifier *model = nadir_model_new(&header);
    g_autofree Trace *traces = g_new0(Trace, BATCH_SIZE);
    g_autofree Moments *moments = g_new0(Moments, nadir_model_size(model) / sizeof(float));
    Trainer trainer = {
        .model = model, .traces = traces, .moments = moments, .mean_power = 1, .square_power = 1};
    for (int i = 0; i < header.class_count; i++)
        trainer.class_of[header.labels[i]] = (guint8)i;
    guint64 state = nadir_random_stream(seed, 1);
    initialise(model, samples, &state);
    g_autofree int *order = g_new0(int, samples->count);
    for (int i = 0; i < samples->count; i++)
        order[i] = i;

    const int epochs = MIN(MAX_EPOCHS, nadir_divide_up(MAX_BATCHES * BATCH_SIZE, samples->count));
    double lowest_loss = INFINITY;
    for (int epoch = 0, idle = 0; epoch < epochs && idle <= MAX_IDLE_EPOCHS; epoch++) {
        if (g_cancellable_set_error_if_cancelled(run->cancellable, error))
            return NULL;
        const double loss = train_epoch(&trainer, samples, order, &state);
        idle++;
        if (loss < lowest_loss - loss_tolerance)
            idle = 0;
        lowest_loss = fmin(lowest_loss, loss);
    }
    return g_steal_pointer(&model);
}
