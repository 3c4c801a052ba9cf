package io.freshet.iceberg.read;

import java.io.Serializable;
import org.apache.iceberg.ContentFileParser;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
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
        return (DataFile) JsonUtil.parse(json, node -> ContentFileParser.fromJson(node, table.specs()));
    }
}
