package io.freshet.runtime.outbox;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.io.FileStore;
import io.freshet.engine.memory.DeltaBuffer;
import io.freshet.engine.operator.Buckets;
import io.freshet.engine.operator.Consolidation;
import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.operator.OperatorFactory;
import io.freshet.engine.operator.Scatter;
import io.freshet.engine.operator.Step;
import io.freshet.engine.row.RowCodec;
import io.freshet.engine.type.Schema;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes one partition's changes to the outbox, and reports each {@link ChangeFile}.
 *
 * <p>Changes wait in memory until a checkpoint, or until there are too many. Those of one file are net, and a key's old
 * and new row are a pair. It keeps no state, and a file costs what went into it.
 */
public final class OutboxWriter implements Operator {
    private static final long MAX_MEMORY_BYTES = 32L << 20;
    /** The part of the process's budget that one outbox may hold. */
    private static final int BUDGET_DIVISOR = 32;

    private final Factory spec;
    private final OperatorContext context;
    private final long memoryLimit;
    private final DeltaBuffer pending;

    /**
     * Makes writers whose command is how their files' locations start.
     *
     * @param key columns that are unique in the rows
     */
    public record Factory(
            FileStore store, Schema schema, @Nullable List<Integer> key, boolean appendOnly)
            implements OperatorFactory {
        @Override
        public Operator create(OperatorContext context) {
            return new OutboxWriter(this, context);
        }

        /** The columns by which the input is partitioned; absent if rows may stay where they are. */
        public @Nullable List<Integer> partitionKey() {
            if (appendOnly) {
                return null;
            }
            return key != null ? key : IntStream.range(0, schema.size()).boxed().toList();
        }
    }

    private OutboxWriter(Factory spec, OperatorContext context) {
        this.spec = spec;
        this.context = context;
        memoryLimit =
                Math.min(MAX_MEMORY_BYTES, context.scratch().budget().limit() / BUDGET_DIVISOR) / context.partitions();
        pending = new DeltaBuffer(spec.schema().types(), context.scratch());
    }

    @Override
    public DeltaStream step(Step step, List<DeltaStream> inputs) {
        inputs.get(0).forEach(pending::add);
        if (pending.rows() > 0 && (step.checkpoint() || pending.bytes() > memoryLimit)) {
            String location = requireNonNull(step.command()) + step.attempt() + ChangeFile.SUFFIX;
            try {
                write(location).ifPresent(step::report);
            } catch (IOException | UncheckedIOException e) {
                throw new FreshetException(
                        ErrorCode.UNAVAILABLE, "Cannot write " + location + ": " + FreshetException.describe(e), e);
            }
        }
        return DeltaStream.empty();
    }

    private Optional<ChangeFile> write(String location) throws IOException {
        Set<Delta> updates = Sets.newIdentityHashSet();
        List<Integer> key = spec.partitionKey();
        try (DeltaStream changes = key == null
                ? pending.drain()
                : new Buckets(pending.drain(), spec.schema().types(), key, context.scratch())
                        .flatMap(bucket -> net(bucket, updates))) {
            Delta delta = changes.next();
            if (delta == null) {
                return Optional.empty();
            }
            try (ChangeFileWriter file = new ChangeFileWriter(spec.store(), location, spec.schema())) {
                for (; delta != null; delta = changes.next()) {
                    file.add(new Frame(updates.remove(delta), delta));
                }
                return Optional.of(file.finish(context.partition()));
            }
        }
    }

    /** A bucket's net changes: the deletes, then the updates, which are also put in the set, then the inserts. */
    private List<Delta> net(Delta bucket, Set<Delta> updates) {
        Delta net = Consolidation.totals(bucket, new RowCodec(spec.schema().types()));
        int[] pairs = pairs(net);
        BitSet paired = new BitSet();
        Arrays.stream(pairs).forEach(paired::set);
        List<Delta> pieces = Scatter.batches(net, pairs, pairs.length);
        updates.addAll(pieces);
        return Stream.of(unpaired(net, paired, -1), pieces, unpaired(net, paired, 1))
                .flatMap(List::stream)
                .toList();
    }

    /** The rows that are updates: an old version, its new one, the next old version, and so on. */
    private int[] pairs(Delta net) {
        List<Integer> key = spec.key();
        if (key == null) {
            return new int[0];
        }
        int[] first = Consolidation.firstOccurrences(
                new RowCodec(spec.schema().select(key).types()).keys(net.columns(key), net.size()));
        int[] lost = new int[net.size()];
        Arrays.fill(lost, -1);
        for (int row = 0; row < net.size(); row++) {
            if (net.weight(row) == -1) {
                lost[first[row]] = row;
            }
        }
        IntStream.Builder pairs = IntStream.builder();
        for (int row = 0; row < net.size(); row++) {
            if (net.weight(row) == 1 && lost[first[row]] >= 0) {
                pairs.add(lost[first[row]]).add(row);
                lost[first[row]] = -1;
            }
        }
        return pairs.build().toArray();
    }

    private static List<Delta> unpaired(Delta net, BitSet paired, int sign) {
        int[] rows = IntStream.range(0, net.size())
                .filter(row -> Long.signum(net.weight(row)) == sign && !paired.get(row))
                .toArray();
        return Scatter.batches(net, rows, rows.length);
    }

    @Override
    public void close() {
        pending.close();
    }
}
