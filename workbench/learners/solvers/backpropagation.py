"""Compiled training of several small nets side by side, by backpropagation and Adam (Kingma and Ba 2015).

A net's weights, their gradient and a batch's activations all lie in one array, `memory`. `layers` has a line a layer:
its padded inputs and units, and where its weights, its input and its errors start. Biases follow their weights,
the gradient lies `size` places after the weights, and a last line says where the output is.
"""

import math

import numpy as np

from workbench.compiled import kernel
from workbench.learners.solvers.arithmetic import FAST, LANES, TILE_ROWS, exp_negative, product

ACTIVATIONS = ("relu", "tanh", "sigmoid")
RELU, TANH, SIGMOID = range(3)
ZERO, ONE, TWO = np.float32(0), np.float32(1), np.float32(2)
MOMENTUM, SMOOTHING = np.float32(0.9), np.float32(0.99)
MULTIPLIER, INCREMENT = np.uint64(6364136223846793005), np.uint64(1442695040888963407)  # Knuth's MMIX generator
TINY = np.float32(1e-15)  # keeps idle weights off the numbers too small for full speed


def lay_out(widths: list[int], batch: int) -> tuple[np.ndarray, np.ndarray, tuple[int, int, int, int]]:
    """The layers and memory for a net of these widths, and the places (size, zeros, one, spare) in that memory."""
    padded = np.array([-(-widths[0] // TILE_ROWS) * TILE_ROWS, *(-(-width // LANES) * LANES for width in widths[1:])])
    units = np.append(padded[1:], 0)
    weights = np.cumsum([0, *((padded + 1) * units)])[:-1]
    size, room = int(weights[-1]), -(-batch // LANES) * LANES * padded
    inputs = 2 * size + np.cumsum([0, *room])
    zeros = int(inputs[-1] + room.sum())
    one = zeros + int(units.max())
    errors = inputs[1:] + room.sum()
    memory = np.zeros(one + LANES + (padded * units)[1:].max(), np.float32)
    memory[one] = 1
    return np.column_stack([padded, units, weights, inputs[:-1], errors]), memory, (size, zeros, one, one + LANES)


@kernel(**FAST)
def forward(net: tuple, x: np.ndarray, targets: np.ndarray, weights: np.ndarray, batch: np.ndarray) -> float:
    """Score the rows `batch`, and leave the loss's slope at each output. Gives their summed loss."""
    layers, memory, _, activation, for_classes = net
    count, last, outputs = len(batch), len(layers) - 2, targets.shape[1]
    rows = (count + TILE_ROWS - 1) // TILE_ROWS * TILE_ROWS
    within = memory, memory, memory, memory
    width, first = np.uint64(layers[0, 0]), np.uint64(layers[0, 3])
    for row in range(count):
        source, place = np.uint64(batch[row]), first + np.uint64(row) * width
        for j in range(width):
            memory[place + j] = x[source, j]
    for layer in range(last + 1):
        inputs, units, at, below, above = (
            layers[layer, 0],
            layers[layer, 1],
            layers[layer, 2],
            layers[layer, 3],
            layers[layer + 1, 3],
        )
        product(within, (rows, inputs, units), (above, units), (below, inputs, 1), (at, units), at + inputs * units)
        if layer == last:
            break
        for t in range(np.uint64(above), np.uint64(above + rows * units)):
            value = memory[t]
            if activation == RELU:
                memory[t] = max(value, ZERO)
            else:
                small = exp_negative(-abs(value) * (TWO if activation == TANH else ONE))
                risk = (ONE if value > ZERO else small) / (ONE + small)
                memory[t] = TWO * risk - ONE if activation == TANH else risk
    units, scores, errors, loss = layers[last, 1], layers[last + 1, 3], layers[last, 4], 0.0
    z, slopes = memory[scores : scores + rows * units], memory[errors : errors + rows * units]
    if for_classes and outputs > 1:
        return _softmax_slopes(z, slopes, np.uint64(units), targets, weights, batch)
    for t in range(len(slopes)):
        slopes[t] = ZERO
    for row in range(count):
        source, score = batch[row], z[row * units]
        weight, target = weights[source], targets[source, 0]
        if for_classes:  # the second class against a first, whose score is zero
            small = exp_negative(-abs(score))
            slopes[row * units] = weight * ((ONE if score > ZERO else small) / (ONE + small) - target)
            loss += weight * (math.log(ONE + small) + max(score, ZERO) - target * score)
        else:
            slopes[row * units] = weight * (score - target)
            loss += weight * (score - target) ** 2 / 2
    return loss


@kernel(**FAST)
def _softmax_slopes(
    z: np.ndarray, slopes: np.ndarray, units: int, targets: np.ndarray, weights: np.ndarray, batch: np.ndarray
) -> float:
    """Each row has `units` places, of which the first are its classes'. Gives the summed log loss."""
    outputs, loss = np.uint64(targets.shape[1]), 0.0
    for t in range(len(slopes)):
        slopes[t] = ZERO
    for row in range(np.uint64(len(batch))):
        first, top = row * units, z[row * units]
        for k in range(outputs):
            top = max(top, z[first + k])
        for k in range(outputs):
            slopes[first + k] = z[first + k] - top
    for t in range(len(slopes)):  # one long run, which becomes vector instructions
        slopes[t] = exp_negative(slopes[t])
    for row in range(np.uint64(len(batch))):
        first, source, total, own = row * units, np.uint64(batch[row]), ZERO, ZERO
        for k in range(outputs):
            total += slopes[first + k]
            own += targets[source, k] * slopes[first + k]
        weight, share = weights[source], ONE / total
        for k in range(outputs):
            slopes[first + k] = weight * (slopes[first + k] * share - targets[source, k])
        for k in range(outputs, units):
            slopes[first + k] = ZERO
        loss -= weight * math.log(own * share)
    for t in range(len(batch) * np.int64(units), len(slopes)):
        slopes[t] = ZERO
    return loss


@kernel(**FAST)
def backward(net: tuple, count: int, outputs: int) -> None:
    """After `forward`, fill in the gradient of the summed loss."""
    layers, memory, (size, zeros, one, spare), activation, _ = net
    rows, last = (count + TILE_ROWS - 1) // TILE_ROWS * TILE_ROWS, len(layers) - 2
    within = memory, memory, memory, memory
    for layer in range(last, -1, -1):
        inputs, units, at, below, errors = (
            layers[layer, 0],
            layers[layer, 1],
            layers[layer, 2],
            layers[layer, 3],
            layers[layer, 4],
        )
        product(within, (inputs, count, units), (size + at, units), (below, 1, inputs), (errors, units), zeros)
        biases = size + at + inputs * units
        product(within, (TILE_ROWS, count, units), (biases, 0), (one, 0, 0), (errors, units), zeros)
        if layer == 0:
            break
        used, earlier = outputs if layer == last else units, layers[layer - 1, 4]
        for k in range(used):
            for j in range(inputs):
                memory[spare + k * inputs + j] = memory[at + j * units + k]
        product(within, (rows, used, inputs), (earlier, inputs), (errors, units, 1), (spare, inputs), zeros)
        values, slopes = memory[below : below + rows * inputs], memory[earlier : earlier + rows * inputs]
        for t in range(len(values)):
            value = values[t]
            if activation == RELU:
                slopes[t] = slopes[t] if value > ZERO else ZERO
            else:
                slopes[t] *= ONE - value * value if activation == TANH else value * (ONE - value)


@kernel(**FAST)
def train(
    net: tuple, data: tuple, recipe: tuple, state: np.ndarray, masks: np.ndarray, results: tuple
) -> tuple[int, int]:
    """Train a net a split, an epoch each in turn, until their joint held-out loss has stopped falling.

    The splits share one table of rows, or have one each. `order` lists a split's training rows and then its held-out
    ones, and `ends` says where each stop. `state` has each net's weights, Adam's two moments and a running mean of the
    weights, which is what is scored and kept. `masks` marks the real weights and the penalised ones. Gives the epoch
    that was kept, and the last.
    """
    layers, memory, (size, _, _, _), _, _ = net
    xs, all_targets, all_weights, order, ends = data
    rate, penalty, batch, epochs, patience, random = recipe
    kept, kept_scores, scores, losses, path = results
    outputs, output_at, stride = all_targets.shape[2], layers[-1, 3], layers[-1, 0]
    now, gradient, real, penalised = memory[:size], memory[size : 2 * size], masks[0], masks[1]
    best, best_epoch, epoch = 1e300, 0, 0
    for epoch in range(1, epochs + 1):
        for split in range(len(order)):
            table, turn, part, rows = split % len(xs), order[split], ends[split, 0], ends[split, 1]
            x, targets, weights = xs[table], all_targets[table], all_weights[table]
            saved, first, second, mean = state[split, 0], state[split, 1], state[split, 2], state[split, 3]
            for t in range(part - 1, 0, -1):
                random = random * MULTIPLIER + INCREMENT
                other = np.int64(random >> np.uint64(33)) * (t + 1) >> 31
                turn[t], turn[other] = turn[other], turn[t]
            for t in range(size):
                now[t] = saved[t]
            batches = (part + batch - 1) // batch
            for index in range(batches):
                some = turn[index * part // batches : (index + 1) * part // batches]
                losses[epoch - 1, 0] += forward(net, x, targets, weights, some)
                backward(net, len(some), outputs)
                step = (epoch - 1) * batches + index + 1.0
                pace = np.float32(rate * math.sqrt(1 - SMOOTHING**step) / (1 - MOMENTUM**step))
                share, pull = np.float32(1 / len(some)), np.float32(penalty / part)
                fresh = np.float32(max(4 / (step + 3), 0.5 / batches))
                for t in range(size):
                    slope = real[t] * (share * gradient[t] + TINY) + pull * penalised[t] * now[t]
                    first[t] = MOMENTUM * first[t] + (ONE - MOMENTUM) * slope
                    second[t] = SMOOTHING * second[t] + (ONE - SMOOTHING) * slope * slope + TINY
                for t in range(size):
                    now[t] -= pace * first[t] / np.sqrt(second[t])
                    mean[t] += fresh * (now[t] - mean[t])
            for t in range(size):
                saved[t], now[t] = now[t], mean[t]
            for start in range(part, rows, batch):
                some = turn[start : min(start + batch, rows)]
                losses[epoch - 1, 1] += forward(net, x, targets, weights, some)
                for row in range(len(some)):
                    for k in range(outputs):
                        scores[table, k, some[row]] = memory[output_at + row * stride + k]
        if len(path):
            for t in range(size):
                path[epoch - 1, t] = state[0, 3, t]
        if losses[epoch - 1, 1] < best or patience == 0:
            best, best_epoch = losses[epoch - 1, 1], epoch
            for split in range(len(order)):
                for t in range(size):
                    kept[split, t] = state[split, 3, t]
            for table in range(len(xs)):
                for k in range(outputs):
                    for t in range(order.shape[1]):
                        kept_scores[table, k, t] = scores[table, k, t]
        elif epoch - best_epoch >= patience:
            break
    return best_epoch, epoch
