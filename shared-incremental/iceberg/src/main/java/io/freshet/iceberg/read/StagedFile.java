package io.freshet.iceberg.read;

import com.fasterxml.jackson.databind.node.ArrayNode;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import java.io.Serializable;
import org.apache.iceberg.ContentFileParser;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.util.JsonUtil;

/**
 * A data file that is written but not committed, in a form that can be stored and sent.
 *
 * @param json the file with its partition and metrics, as Iceberg's REST protocol spells it
 */
public record StagedFile(String location, long rows, long bytes, String json) implements Serializable {
    public static StagedFile of(DataFile file, Table table) {
        return new StagedFile(
                file.location(),
                file.recordCount(),
                file.fileSizeInBytes(),
                ContentFileParser.toJson(file, table.specs().get(file.specId())));
    }

    public DataFile toDataFile(Table table) {
        return (DataFile) JsonUtil.parse(json, node -> {
            int specId = JsonUtil.getInt("spec-id", node);
            PartitionSpec spec = table.specs().get(specId);
            if (spec == null) {
                throw new FreshetException(
                        ErrorCode.CONFLICT,
                        "Iceberg table \"%s\" no longer has partition spec %d, which its uncommitted file %s uses. Create the view or sink again."
                                .formatted(table.name(), specId, location));
            }
            if (node.get("partition") instanceof ArrayNode values) {
                restoreNumbers(values, spec);
            }
            return ContentFileParser.fromJson(node, table.specs());
        });
    }

    /** Iceberg writes NaN and the infinities as JSON strings, which it then refuses to read. */
    private static void restoreNumbers(ArrayNode values, PartitionSpec spec) {
        for (int field = 0; field < values.size(); field++) {
            TypeID type = spec.partitionType().fields().get(field).type().typeId();
            if ((type == TypeID.FLOAT || type == TypeID.DOUBLE)
                    && values.get(field).isTextual()) {
                values.set(field, Double.parseDouble(values.get(field).asText()));
            }
        }
    }
}
