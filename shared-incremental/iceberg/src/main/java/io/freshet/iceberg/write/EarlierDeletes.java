package io.freshet.iceberg.write;

import io.freshet.iceberg.read.Positions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetReaders;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DeleteSchemaUtil;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.parquet.Parquet;
import org.roaringbitmap.RoaringBitmap;

/** The position deletes that a table already has. */
final class EarlierDeletes {
    private EarlierDeletes() {}

    static List<DeleteFile> list(Table table) {
        Snapshot snapshot = table.currentSnapshot();
        List<DeleteFile> files = new ArrayList<>();
        for (ManifestFile manifest :
                snapshot == null ? List.<ManifestFile>of() : snapshot.deleteManifests(table.io())) {
            try (ManifestReader<DeleteFile> reader =
                    ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
                for (DeleteFile file : reader) {
                    if (file.content() == FileContent.POSITION_DELETES) {
                        files.add(file);
                    }
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return files;
    }

    /** The deleted positions, by data file. */
    static Map<String, Positions> read(FileIO io, DeleteFile file) {
        Map<String, RoaringBitmap> bitmaps = new HashMap<>();
        try {
            if (file.format() == FileFormat.PUFFIN) {
                try (SeekableInputStream in = io.newInputFile(file).newStream()) {
                    in.seek(file.contentOffset());
                    RoaringBitmap bitmap = new RoaringBitmap();
                    PositionDeleteIndex.deserialize(in.readNBytes(Math.toIntExact(file.contentSizeInBytes())), file)
                            .forEach(position -> bitmap.add(Math.toIntExact(position)));
                    bitmaps.put(file.referencedDataFile(), bitmap);
                }
            } else {
                org.apache.iceberg.Schema schema = DeleteSchemaUtil.pathPosSchema();
                try (CloseableIterable<Record> rows = Parquet.read(io.newInputFile(file))
                        .project(schema)
                        .createReaderFunc(stored -> GenericParquetReaders.buildReader(schema, stored))
                        .reuseContainers()
                        .build()) {
                    for (Record row : rows) {
                        bitmaps.computeIfAbsent(row.get(0, String.class), path -> new RoaringBitmap())
                                .add(Math.toIntExact(row.get(1, Long.class)));
                    }
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Map<String, Positions> positions = new HashMap<>();
        bitmaps.forEach((path, bitmap) -> positions.put(path, Positions.of(bitmap)));
        return positions;
    }
}
