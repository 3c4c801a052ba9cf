package io.freshet.benchmarks.flink;

import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.types.Row;

/**
 * Writes a query's changes into a folder, a file for each task. A line is {@code +} or {@code -} and the row's values,
 * with tabs between, as {@code io.freshet.benchmarks.Fingerprint} reads them.
 */
final class ChangeLog implements Sink<Row> {
    private static final long serialVersionUID = 1;

    private final String folder;

    ChangeLog(Path folder) {
        this.folder = folder.toString();
    }

    @Override
    public SinkWriter<Row> createWriter(WriterInitContext task) throws IOException {
        Writer out = Files.newBufferedWriter(Files.createTempFile(Path.of(folder), "changes", ".tsv"));
        return new SinkWriter<>() {
            @Override
            public void write(Row row, Context context) throws IOException {
                StringBuilder line =
                        new StringBuilder(row.getKind().shortString().substring(0, 1));
                for (int column = 0; column < row.getArity(); column++) {
                    Object value = row.getField(column);
                    line.append('\t')
                            .append(
                                    value instanceof BigDecimal number
                                            ? number.stripTrailingZeros().toPlainString()
                                            : value);
                }
                out.append(line).append('\n');
            }

            @Override
            public void flush(boolean endOfInput) throws IOException {
                out.flush();
            }

            @Override
            public void close() throws IOException {
                out.close();
            }
        };
    }
}
