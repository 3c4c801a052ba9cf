package io.freshet.iceberg.maintain;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.type.Schema;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;

/**
 * The columns from which the position index was built. It outlives the gaining of columns: they go to the end of the
 * row's hash, where a NULL counts for nothing, and never into the key.
 *
 * @param key the columns by which the index finds a row, and by which the writer's inputs are partitioned
 * @param hashed all columns, oldest first
 * @param stale whether a column has been lost, so that older hashes match nothing and only the key finds a row
 */
record IndexShape(List<String> key, List<String> hashed, boolean stale) implements Serializable {
    IndexShape {
        key = List.copyOf(key);
        hashed = List.copyOf(hashed);
    }

    static IndexShape of(WriteSpec spec) {
        Schema schema = spec.schema();
        return new IndexShape((spec.key() == null ? schema : schema.select(spec.key())).names(), schema.names(), false);
    }

    /** The shape for a writer that goes on from this one, perhaps with more columns or with fewer. */
    IndexShape continuedBy(WriteSpec spec, boolean indexed) {
        List<String> names = spec.schema().names();
        boolean sameKey = spec.key() != null && of(spec).key.equals(key);
        if (hashed.size() > names.size() && hashed.containsAll(names) && (sameKey || (spec.appendOnly() && !indexed))) {
            return new IndexShape(of(spec).key, names, sameKey);
        }
        if (!names.containsAll(hashed) || (spec.key() != null && !sameKey)) {
            throw new FreshetException(
                    ErrorCode.NOT_SUPPORTED,
                    "Table \"%s\" can gain columns as it is written, but not lose one or change its key. Create the view or sink again."
                            .formatted(spec.name()));
        }
        return new IndexShape(
                key, Stream.concat(hashed.stream(), names.stream()).distinct().toList(), stale);
    }

    List<Integer> keyColumns(Schema schema) {
        return key.stream().map(schema::indexOf).toList();
    }

    List<Integer> hashedColumns(Schema schema) {
        return hashed.stream().map(schema::indexOf).toList();
    }
}
