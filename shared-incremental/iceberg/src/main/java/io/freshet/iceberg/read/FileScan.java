package io.freshet.iceberg.read;

import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.iceberg.parquet.ParquetScan;
import io.freshet.iceberg.schema.BoundColumn;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.mapping.NameMapping;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** A {@link ParquetScan} as a stream whose failures name the file. */
final class FileScan implements DeltaStream {
    private final String location;
    private @Nullable ParquetScan scan;

    private FileScan(String location, ParquetScan scan) {
        this.location = location;
        this.scan = scan;
    }

    /** It leaves the file alone if no row or no column is wanted. */
    static DeltaStream open(
            FileIO io,
            ContentFile<?> file,
            List<BoundColumn> columns,
            Map<Integer, ?> partition,
            @Nullable NameMapping mapping,
            RoaringBitmap chosen) {
        Failures.checkReadable(file);
        if (chosen.isEmpty() || columns.isEmpty()) {
            AtomicInteger remaining = new AtomicInteger(chosen.getCardinality());
            return () -> {
                int size = Math.min(remaining.get(), Delta.BATCH_ROWS);
                remaining.addAndGet(-size);
                return size == 0 ? null : Delta.inserts(size, List.of());
            };
        }
        try {
            return new FileScan(file.location(), new ParquetScan(io, file, columns, partition, mapping, chosen));
        } catch (IOException | RuntimeException e) {
            throw Failures.reading(file.location(), e);
        }
    }

    @Override
    public @Nullable Delta next() {
        Delta rows;
        try {
            rows = scan == null ? null : scan.next();
        } catch (IOException | RuntimeException e) {
            throw Failures.reading(location, e);
        }
        if (rows == null) {
            close();
        }
        return rows;
    }

    @Override
    public void close() {
        ParquetScan open = scan;
        scan = null;
        if (open != null) {
            try {
                open.close();
            } catch (IOException e) {
                throw Failures.reading(location, e);
            }
        }
    }
}
