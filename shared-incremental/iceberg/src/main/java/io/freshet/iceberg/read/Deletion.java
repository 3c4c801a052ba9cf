package io.freshet.iceberg.read;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.iceberg.schema.BoundColumn;
import java.io.Serializable;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;

/**
 * A live delete file.
 *
 * @param id tells deletion vectors in one file apart
 * @param keys the columns that an equality delete compares; none for deletes by position
 */
public record Deletion(String id, DeleteFile file, List<BoundColumn> keys) implements Serializable {
    static Deletion of(DeleteFile file, Table table) {
        return new Deletion(
                idOf(file), file, file.content() == FileContent.EQUALITY_DELETES ? keysOf(file, table) : List.of());
    }

    static String idOf(DeleteFile file) {
        return file.contentOffset() == null ? file.location() : file.location() + "#" + file.contentOffset();
    }

    boolean byPosition() {
        return file.content() == FileContent.POSITION_DELETES;
    }

    /** Whether it may delete rows of a data file in its scope. */
    boolean reaches(DataFile data) {
        long lead = file.dataSequenceNumber() - data.dataSequenceNumber();
        return byPosition() ? lead >= 0 : lead > 0 && keys.stream().allMatch(key -> overlaps(key.field(), data));
    }

    private boolean overlaps(NestedField field, DataFile data) {
        Bounds deleted = Bounds.of(file, field);
        Bounds stored = Bounds.of(data, field);
        return field.isOptional() || deleted == null || stored == null || deleted.overlaps(stored);
    }

    /** A compared column may have been dropped since, so older schemas are searched too. */
    private static List<BoundColumn> keysOf(DeleteFile file, Table table) {
        Set<Integer> ids = Set.copyOf(file.equalityFieldIds());
        return table.schemas().values().stream()
                .filter(schema -> ids.stream().allMatch(id -> schema.findField(id) != null))
                .max(Comparator.comparingInt(org.apache.iceberg.Schema::schemaId))
                .map(schema -> TypeUtil.select(schema, ids).columns().stream()
                        .map(BoundColumn::of)
                        .toList())
                .orElseThrow(() -> new FreshetException(
                        ErrorCode.CORRUPT, "it compares fields " + ids + ", which no schema of the table has"));
    }
}
