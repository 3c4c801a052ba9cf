package io.freshet.engine.join;

import static io.freshet.engine.join.JoinLayout.bit;

import com.google.common.collect.Lists;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.Deltas;
import io.freshet.engine.memory.DeltaBuffer;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.operator.Consolidation;
import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.operator.Step;
import io.freshet.engine.row.Keys;
import io.freshet.engine.state.StateBags;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Joins any number of inputs on one key, storing only the inputs: under each key, a bag of rows for each side.
 *
 * <p>The result is linear in each side, so a change to one side, multiplied by the others as they then stand, is the
 * change to the result. A step makes all its net removals before any addition, so every row that it takes away was in
 * the old result and every row that it adds is in the new one. A step costs its input plus its output.
 *
 * <p>An optional side's padding counts as one of its rows: it goes with the removals and comes with the additions. In
 * between, a side may have neither rows nor padding, which is noted as a <em>gap</em>. Required sides are the first to
 * lose rows and the last to gain them, so a key that lacks one of them has no result meanwhile, and needs no note.
 *
 * <p>A required side that is append-only is never consolidated or buffered: each row costs one probe.
 */
final class MultiJoin implements Operator {
    private final JoinLayout layout;
    private final StateBags rows;
    private final StateBags gaps;
    private final Scratch scratch;
    private final OutputBatch output;
    private final List<Input> requiredFirst;

    MultiJoin(String name, JoinLayout layout, StateBags rows, OperatorContext context) {
        this.layout = layout;
        this.rows = rows;
        gaps = context.state().temporaryBags(name + "-gaps", layout.sides().size());
        scratch = context.scratch();
        output = new OutputBatch(layout);
        requiredFirst = IntStream.range(0, layout.sides().size())
                .mapToObj(Input::new)
                .sorted(Comparator.comparing(input -> input.optional))
                .toList();
    }

    @Override
    public DeltaStream step(Step step, List<DeltaStream> inputs) {
        List<Supplier<DeltaStream>> passes = new ArrayList<>();
        for (Input input : requiredFirst) {
            if (!input.isStreamed()) {
                passes.add(() -> Deltas.flatMap(input.netChanges(inputs), input::removeAndHold));
            }
        }
        for (Input input : Lists.reverse(requiredFirst)) {
            passes.add(() -> Deltas.flatMap(
                    input.isStreamed() ? input.netChanges(inputs) : input.additions.drain(), input::apply));
            if (input.optional) {
                passes.add(() -> Deltas.flatMap(input.gapKeys.drain(), input::closeGaps));
            }
        }
        return Deltas.inTurn(passes);
    }

    @Override
    public void close() {
        for (Input input : requiredFirst) {
            input.additions.close();
            input.gapKeys.close();
        }
    }

    /** One side's passes. Each changes the state at once, and returns what that does to the result. */
    private final class Input {
        private final int index;
        private final Side side;
        private final boolean optional;
        private final DeltaBuffer additions;
        /** A key for each time that a gap was noted. */
        private final DeltaBuffer gapKeys;

        Input(int index) {
            this.index = index;
            side = layout.side(index);
            optional = layout.isOptional(index);
            additions = new DeltaBuffer(side.types(), scratch);
            gapKeys = new DeltaBuffer(side.keyTypes(), scratch);
        }

        boolean isStreamed() {
            return side.appendOnly() && !optional;
        }

        /** Narrow rows, with all removals before any addition. */
        DeltaStream netChanges(List<DeltaStream> inputs) {
            DeltaStream narrow = inputs.get(index).map(side::narrow);
            return side.appendOnly() ? narrow : Consolidation.of(narrow, side.types(), scratch);
        }

        DeltaStream removeAndHold(Delta changes) {
            Delta removed = Deltas.where(changes, row -> changes.weight(row) < 0);
            Delta added = Deltas.where(changes, row -> changes.weight(row) > 0);
            additions.add(added);
            return Deltas.inTurn(
                    List.of(() -> apply(removed), () -> optional ? removePadding(added) : DeltaStream.empty()));
        }

        /** Takes removals or additions, not both. */
        DeltaStream apply(Delta changes) {
            boolean[] nullKeys = side.nullKeys(changes);
            if (nullKeys == null) {
                return store(changes);
            }
            return Deltas.inTurn(List.of(
                    () -> store(Deltas.where(changes, row -> !nullKeys[row])),
                    () -> padOtherSides(Deltas.where(changes, row -> nullKeys[row]))));
        }

        private DeltaStream store(Delta changes) {
            if (changes.size() == 0) {
                return DeltaStream.empty();
            }
            Keys keys = side.keys(changes);
            BytesColumn values = side.values(changes);
            StateBags.Probe probe = rows.add(keys, index, values, changes.weights());
            if (optional && changes.weight(0) < 0) {
                openGaps(Deltas.where(changes, row -> isEmptyAndMatters(probe, row)));
            }
            return product(new Product.Changes(index, changes, keys, values), probe);
        }

        /** The result for rows that can match nothing, and so are never stored. */
        private DeltaStream padOtherSides(Delta changes) {
            boolean kept = changes.size() > 0 && (layout.required() & ~bit(index)) == 0;
            return kept ? DeltaStream.of(List.of(OutputBatch.alone(layout, index, changes))) : DeltaStream.empty();
        }

        /** Takes the padding from the keys that are about to get their first rows. */
        private DeltaStream removePadding(Delta added) {
            if (added.size() == 0) {
                return DeltaStream.empty();
            }
            boolean[] nullKeys = side.nullKeys(added);
            StateBags.Probe before = rows.find(side.keys(added));
            Delta first = Deltas.where(
                    added.withColumns(side.keyColumns(added)),
                    row -> (nullKeys == null || !nullKeys[row]) && isEmptyAndMatters(before, row));
            StateBags.Probe opened = openGaps(first);
            Delta padded = Deltas.where(first, row -> opened.weight(row) == 1);
            return changePadding(padded, -1);
        }

        private boolean isEmptyAndMatters(StateBags.Probe probe, int row) {
            return (probe.filled(row) & (layout.required() | bit(index))) == layout.required();
        }

        private StateBags.Probe openGaps(Delta changes) {
            Delta keys = Delta.inserts(changes.size(), side.keyColumns(changes));
            gapKeys.add(keys);
            return countGaps(keys);
        }

        DeltaStream closeGaps(Delta keys) {
            StateBags.Probe remaining = countGaps(keys.negate());
            StateBags.Probe after = rows.find(side.keys(keys));
            return changePadding(
                    Deltas.where(keys, row -> remaining.weight(row) == 0 && isEmptyAndMatters(after, row)), 1);
        }

        private StateBags.Probe countGaps(Delta keys) {
            BytesColumn noValues = new BytesColumn(keys.size(), null, new int[keys.size() + 1], new byte[0]);
            return gaps.add(side.keys(keys), index, noValues, keys.weights());
        }

        private DeltaStream changePadding(Delta keyColumns, long weight) {
            long[] weights = new long[keyColumns.size()];
            Arrays.fill(weights, weight);
            Keys keys = side.keys(keyColumns);
            Delta changes = new Delta(weights.length, keyColumns.columns(), weights);
            return product(new Product.Changes(index, changes, keys, null), rows.find(keys));
        }

        private DeltaStream product(Product.Changes changes, StateBags.Probe probe) {
            return new Product(layout, changes, probe, gaps.isEmpty() ? null : gaps.find(changes.keys()), output);
        }
    }
}
