package io.freshet.engine.window;

import com.google.common.collect.Lists;
import com.google.common.primitives.Bytes;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.plan.SortKey;
import io.freshet.engine.row.RowCodec;
import io.freshet.engine.row.SortKeyCodec;
import io.freshet.engine.type.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Picks the nth value of a frame, by position or by size: the value functions, min, max and their like, and lag and lead that ignore
 * NULLs. While a frame only grows, it holds no more candidates than can be picked.
 */
final class Selection implements Fold {
    private static final int MOST_CARRIED = 32;

    /** 1 if the earliest or smallest comes first, and otherwise -1. */
    final int sign;

    private final WindowCall call;
    private final List<SortKey> order;
    private final List<Integer> required;
    private final long nth;
    private final boolean excluding;
    private final RowCodec codec;
    private final NavigableSet<Candidate> candidates;
    private final Function<Page, BytesColumn> values;
    private final Function<Page, BytesColumn> sizes;
    private boolean growing;

    /** A row that counts. Its size is empty if it is picked by position, and its identity if no row is ever excluded. */
    static final class Candidate {
        final byte[] size;
        final byte[] value;
        final byte[] identity;
        final long position;

        Candidate(byte[] size, byte[] value, byte[] identity, long position) {
            this.size = size;
            this.value = value;
            this.identity = identity;
            this.position = position;
        }
    }

    /** Picks the nth value from the frame's start (1) or end (-1). */
    static Selection byPosition(WindowCall call, List<Type> types, int sign, long nth, boolean excluding) {
        return new Selection(call, types, List.of(), call.ignoreNulls() ? List.of(0) : List.of(), sign, nth, excluding);
    }

    /**
     * Picks the first (1) or last (-1) value in an order of the call's arguments.
     *
     * @param required the arguments that must not be NULL
     */
    static Selection bySize(WindowCall call, List<Type> types, List<SortKey> order, List<Integer> required, int sign) {
        return new Selection(call, types, order, required, sign, 1, call.frame().excludeCurrentRow());
    }

    private Selection(
            WindowCall call,
            List<Type> types,
            List<SortKey> order,
            List<Integer> required,
            int sign,
            long nth,
            boolean excluding) {
        this.call = call;
        this.order = order;
        this.required = required;
        this.sign = sign;
        this.nth = Math.min(nth, Run.FAR);
        this.excluding = excluding;
        codec = new RowCodec(List.of(call.type()));
        SortKeyCodec sizeCodec = new SortKeyCodec(Lists.transform(call.arguments(), types::get), order);
        List<Integer> argument = call.arguments().subList(0, 1);
        values = page -> codec.encode(page.arguments().columns(argument), page.size());
        sizes = page -> sizeCodec.encode(page.arguments().columns(call.arguments()), page.size());
        candidates = new TreeSet<>((left, right) -> {
            int bySize = Arrays.compareUnsigned(left.size, right.size);
            return sign * (bySize != 0 ? bySize : Long.compare(left.position, right.position));
        });
    }

    /** How many of the best candidates decide the result. */
    long deciding() {
        return nth + (excluding ? 1 : 0);
    }

    @Override
    public Keeping keeping() {
        return nth <= MOST_CARRIED ? Keeping.CARRY : Keeping.MEMORY;
    }

    @Override
    public void load(Partition partition, byte @Nullable [] saved, boolean onlyGrowing) {
        growing = onlyGrowing;
        candidates.clear();
        List<byte[]> parts = saved == null ? List.of() : Strings.unpack(saved);
        for (int part = 0; part < parts.size(); part += 3) {
            candidates.add(new Candidate(
                    parts.get(part), parts.get(part + 1), parts.get(part + 2), -Run.FAR + (long) sign * part));
        }
    }

    @Override
    public byte[] save() {
        List<byte[]> parts = new ArrayList<>();
        for (Candidate candidate : candidates) {
            Collections.addAll(parts, candidate.size, candidate.value, candidate.identity);
        }
        return Strings.pack(parts);
    }

    @Override
    public void add(Row row, long position, int change) {
        Candidate candidate = candidate(row, position);
        if (candidate != null && change < 0) {
            candidates.remove(candidate);
        } else if (candidate != null) {
            candidates.add(candidate);
            if (growing && candidates.size() > deciding()) {
                candidates.pollLast();
            }
        }
    }

    /** A row as a candidate; absent if it does not count. Equal sizes of different forms, 0 and -0, are told apart. */
    @Nullable
    Candidate candidate(Row row, long position) {
        if (!row.passes(call.filter())) {
            return null;
        }
        for (int argument : required) {
            if (row.argument(call.arguments().get(argument)).isNull(row.index())) {
                return null;
            }
        }
        byte[] value = Strings.of(row.page().derived(values), row.index());
        byte[] size = order.isEmpty()
                ? Strings.EMPTY
                : Bytes.concat(Strings.of(row.page().derived(sizes), row.index()), value);
        return new Candidate(size, value, excluding ? row.sortKey() : Strings.EMPTY, position);
    }

    @Override
    public void appendResult(Row current, long position, boolean excluded, ColumnBuilder results) {
        long remaining = nth;
        for (Candidate candidate : candidates) {
            if (!(excluded && current.compare(candidate.identity) == 0) && --remaining == 0) {
                results.appendFrom(decode(candidate.value), 0);
                return;
            }
        }
        if (order.isEmpty() && call.arguments().size() > 1) {
            results.appendFrom(current.argument(call.arguments().get(1)), current.index());
        } else {
            results.appendNull();
        }
    }

    private Column decode(byte[] value) {
        return codec.decode(Strings.column(value)).get(0);
    }
}
