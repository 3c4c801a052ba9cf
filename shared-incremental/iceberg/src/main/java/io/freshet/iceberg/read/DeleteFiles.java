package io.freshet.iceberg.read;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Lists;
import com.google.common.primitives.Ints;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.row.Keys;
import io.freshet.engine.row.RowCodec;
import io.freshet.iceberg.schema.BoundColumn;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.util.ContentFileUtil;
import org.roaringbitmap.RoaringBitmap;

/** Reads delete files. They never change, so a process keeps the content of the recent ones. */
public final class DeleteFiles {
    private static final long BYTES_KEPT = 32 << 20;
    private static final int ENTRY_BYTES = 512;
    private static final List<BoundColumn> POSITION_COLUMNS =
            List.of(BoundColumn.of(MetadataColumns.DELETE_FILE_PATH), BoundColumn.of(MetadataColumns.DELETE_FILE_POS));
    private static final Cache<String, Map<String, RoaringBitmap>> RECENT_POSITIONS = cache().weigher(
                    (String id, Map<String, RoaringBitmap> positions) -> Ints.saturatedCast(positions.values().stream()
                            .mapToLong(bitmap -> ENTRY_BYTES + bitmap.getLongSizeInBytes())
                            .sum()))
            .build();
    private static final Cache<String, KeyNumbers> RECENT_KEYS = cache().weigher(
                    (String id, KeyNumbers keys) -> Ints.saturatedCast(ENTRY_BYTES + keys.retainedBytes()))
            .build();

    private DeleteFiles() {}

    /** What a position delete file or a deletion vector deletes from one data file. */
    public static Positions positions(FileIO io, DeleteFile file, String dataLocation) {
        String id = Deletion.idOf(file);
        Map<String, RoaringBitmap> positions = RECENT_POSITIONS.getIfPresent(id);
        if (positions == null) {
            positions = ContentFileUtil.isDV(file) ? readVector(io, file) : readPositions(io, file);
            RECENT_POSITIONS.put(id, positions);
        }
        RoaringBitmap bitmap = positions.get(dataLocation);
        return bitmap == null ? Positions.NONE : Positions.of(bitmap);
    }

    /** The keys that an equality delete file holds, as {@link #encode} gives them. */
    static KeyNumbers keys(FileIO io, Deletion deletion) {
        String id = deletion.id() + Lists.transform(deletion.keys(), BoundColumn::type);
        KeyNumbers known = RECENT_KEYS.getIfPresent(id);
        if (known != null) {
            return known;
        }
        KeyNumbers numbers = new KeyNumbers();
        scan(io, deletion.file(), deletion.keys()).forEach(rows -> {
            Keys keys = encode(deletion.keys(), rows);
            for (int row = 0; row < keys.size(); row++) {
                numbers.add(keys, row);
            }
        });
        RECENT_KEYS.put(id, numbers);
        return numbers;
    }

    static Keys encode(List<BoundColumn> keys, Delta rows) {
        return Keys.of(new RowCodec(Lists.transform(keys, BoundColumn::type)).encode(rows.columns(), rows.size()));
    }

    private static CacheBuilder<Object, Object> cache() {
        return CacheBuilder.newBuilder()
                .concurrencyLevel(1)
                .maximumWeight(BYTES_KEPT)
                .expireAfterAccess(Duration.ofMinutes(2));
    }

    private static DeltaStream scan(FileIO io, DeleteFile file, List<BoundColumn> columns) {
        return FileScan.open(io, file, columns, Map.of(), null, RoaringBitmap.bitmapOfRange(0, file.recordCount()));
    }

    private static Map<String, RoaringBitmap> readVector(FileIO io, DeleteFile file) {
        try (SeekableInputStream input =
                io.newInputFile(file.location(), file.fileSizeInBytes()).newStream()) {
            input.seek(file.contentOffset());
            byte[] content = input.readNBytes(Math.toIntExact(file.contentSizeInBytes()));
            RoaringBitmap bitmap = new RoaringBitmap();
            PositionDeleteIndex.deserialize(content, file).forEach(position -> bitmap.add(Math.toIntExact(position)));
            return Map.of(file.referencedDataFile(), bitmap);
        } catch (IOException | RuntimeException e) {
            throw Failures.reading(file.location(), e);
        }
    }

    private static Map<String, RoaringBitmap> readPositions(FileIO io, DeleteFile file) {
        Map<String, RoaringBitmap> byFile = new HashMap<>();
        scan(io, file, POSITION_COLUMNS).forEach(rows -> {
            BytesColumn paths = (BytesColumn) rows.column(0);
            LongColumn positions = (LongColumn) rows.column(1);
            RoaringBitmap bitmap = null;
            for (int row = 0; row < rows.size(); row++) {
                if (bitmap == null || !paths.sameBytes(row, paths, row - 1)) {
                    bitmap = byFile.computeIfAbsent(paths.string(row), unused -> new RoaringBitmap());
                }
                bitmap.add(Math.toIntExact(positions.get(row)));
            }
        });
        return byFile;
    }
}
