package io.freshet.engine.operator;

import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.memory.DeltaBuffer;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.row.Keys;
import io.freshet.engine.row.RowCodec;
import io.freshet.engine.type.Type;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Cuts a step's rows by key into pieces that fit in memory. Rows of one key stay together, and in order. */
public final class Buckets {

    private static final int MAX_BUCKETS = 512;

    private final List<Type> types;
    private final List<DeltaBuffer> buckets = new ArrayList<>();
    private int next;

    /** Reads all of the input. */
    public Buckets(DeltaStream input, List<Type> types, List<Integer> key, Scratch scratch) {
        this(input, types, key, scratch, scratch.budget().workingBytes());
    }

    /** The same, with pieces of about {@code target} bytes. */
    public Buckets(DeltaStream input, List<Type> types, List<Integer> key, Scratch scratch, long target) {
        this.types = types;
        DeltaBuffer all = new DeltaBuffer(types, scratch);
        buckets.add(all);
        try {
            input.forEach(all::add);
            if (all.bytes() > target) {
                spread(all, (int) Math.min(MAX_BUCKETS, all.bytes() / target + 1), key, scratch);
            }
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    private void spread(DeltaBuffer all, int count, List<Integer> key, Scratch scratch) {
        List<DeltaBuffer> parts = Stream.generate(() -> new DeltaBuffer(types, scratch))
                .limit(count)
                .toList();
        buckets.addAll(parts);
        RowCodec codec = new RowCodec(key.stream().map(types::get).toList());
        all.drain().forEach(delta -> {
            Keys keys = codec.keys(delta.columns(key), delta.size());
            // The top bits of a hash pick the partition and the low ones a table's slot; these are neither.
            Scatter.rows(
                    delta,
                    count,
                    row -> (int) ((keys.hashAt(row) >>> 32) & 0xFFFFFF) % count,
                    (piece, part) -> parts.get(part).add(piece));
        });
    }

    /** The next piece, or null at the end. */
    private @Nullable Delta nextPiece() {
        while (next < buckets.size()) {
            List<Delta> deltas = buckets.get(next++).drain().toList();
            if (!deltas.isEmpty()) {
                return Delta.concat(types, deltas);
            }
        }
        return null;
    }

    /** What a function makes of each piece in turn. Closing the stream closes the buckets. */
    public DeltaStream flatMap(Function<Delta, List<Delta>> function) {
        return new DeltaStream() {
            private Iterator<Delta> current = Collections.emptyIterator();

            @Override
            public @Nullable Delta next() {
                while (!current.hasNext()) {
                    // Lets go of the last piece's output before the next is made.
                    current = Collections.emptyIterator();
                    Delta piece = nextPiece();
                    if (piece == null) {
                        return null;
                    }
                    current = function.apply(piece).iterator();
                }
                return current.next();
            }

            @Override
            public void close() {
                Buckets.this.close();
            }
        };
    }

    private void close() {
        buckets.forEach(DeltaBuffer::close);
    }
}
