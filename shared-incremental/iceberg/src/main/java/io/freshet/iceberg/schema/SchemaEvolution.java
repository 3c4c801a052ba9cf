package io.freshet.iceberg.schema;

import static java.util.Objects.requireNonNull;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.iceberg.Table;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.types.Types.NestedField;

/** Gives a table the columns that a query has and the table lacks. No file is rewritten: older rows read NULL there. */
public final class SchemaEvolution {
    private static final int ATTEMPTS = 5;

    private SchemaEvolution() {}

    /**
     * The columns that the table must gain to take these rows. It changes nothing.
     *
     * @param name the table's name, for messages
     * @throws FreshetException if the rows would not fit even then
     */
    public static List<Field> missing(Schema columns, Table table, String name) {
        Map<Boolean, List<Field>> present = columns.fields().stream()
                .collect(Collectors.partitioningBy(
                        column -> table.schema().asStruct().field(column.name()) != null));
        List<Field> missing = requireNonNull(present.get(false));
        for (Field column : missing) {
            NestedField twin = table.schema().asStruct().caseInsensitiveField(column.name());
            if (twin != null) {
                throw new FreshetException(
                        ErrorCode.INVALID_STATEMENT,
                        "column \"%s\" differs only in case from \"%s\" of Iceberg table \"%s\"; rename it with AS"
                                .formatted(column.name(), twin.name(), name));
            }
        }
        IcebergTypes.checkFits(new Schema(requireNonNull(present.get(true))), table, name);
        return missing;
    }

    /** Adds the {@link #missing} columns after the table's own, as optional ones, in one commit. It may be repeated. */
    public static List<Field> addMissing(Schema columns, Table table, String name) {
        for (int attempt = 1; ; attempt++) {
            List<Field> missing = missing(columns, table, name);
            if (missing.isEmpty()) {
                return missing;
            }
            UpdateSchema update = table.updateSchema();
            for (NestedField field :
                    IcebergTypes.toIceberg(new Schema(missing), null).columns()) {
                update.addColumn(null, field.name(), field.type());
            }
            try {
                update.commit();
                return missing;
            } catch (CommitFailedException | CommitStateUnknownException e) {
                if (attempt == ATTEMPTS) {
                    throw new FreshetException(
                            ErrorCode.UNAVAILABLE,
                            "cannot add column \"%s\" to Iceberg table \"%s\": %s"
                                    .formatted(missing.get(0).name(), name, FreshetException.describe(e)),
                            e);
                }
                table.refresh();
            }
        }
    }
}
