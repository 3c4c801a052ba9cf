package io.freshet.sql;

import io.freshet.engine.type.Schema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What planning needs to know about a relation.
 *
 * @param id permanent, and what a plan's scans name
 * @param key columns on which no two rows agree; absent if none are known
 * @param appendOnly whether it never loses a row
 * @param checkKey whether an outside writer could break the key, as in a plain table
 * @param timeColumns the columns that have a watermark
 */
public record RelationInfo(
        String id,
        String schema,
        String name,
        Schema columns,
        @Nullable List<Integer> key,
        boolean appendOnly,
        boolean checkKey,
        List<Integer> timeColumns) {
    public RelationInfo(
            String id,
            String schema,
            String name,
            Schema columns,
            @Nullable List<Integer> key,
            boolean appendOnly,
            boolean checkKey) {
        this(id, schema, name, columns, key, appendOnly, checkKey, List.of());
    }
}
