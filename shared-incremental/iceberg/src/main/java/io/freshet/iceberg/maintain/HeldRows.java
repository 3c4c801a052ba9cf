package io.freshet.iceberg.maintain;

import io.freshet.engine.data.Delta;
import io.freshet.engine.row.DeltaCodec;
import io.freshet.engine.type.Type;
import java.io.Serializable;
import java.util.List;

/** Rows in a report. They are shared within a process, and encoded only when the report leaves it. */
final class HeldRows implements Serializable {
    private static final long serialVersionUID = 1L;

    private final List<Type> types;
    private final transient List<Delta> deltas;

    HeldRows(List<Type> types, List<Delta> deltas) {
        this.types = List.copyOf(types);
        this.deltas = List.copyOf(deltas);
    }

    List<Delta> deltas() {
        return deltas;
    }

    private Object writeReplace() {
        DeltaCodec codec = new DeltaCodec(types);
        return new Encoded(types, deltas.stream().map(codec::encode).toList());
    }

    private record Encoded(List<Type> types, List<byte[]> deltas) implements Serializable {
        private Object readResolve() {
            DeltaCodec codec = new DeltaCodec(types);
            return new HeldRows(types, deltas.stream().map(codec::decode).toList());
        }
    }
}
