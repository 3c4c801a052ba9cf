package io.freshet.iceberg.parquet;

import java.io.IOException;
import java.io.InputStream;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.SeekableInputStream;

/** An Iceberg file as Parquet's library wants it. */
record ParquetInput(InputFile file, long length) implements org.apache.parquet.io.InputFile {
    private static final long SMALL_BYTES = 1 << 18;

    /** A small file is fetched in one request. */
    static ParquetInput of(FileIO io, String location, long length) throws IOException {
        InputFile file = io.newInputFile(location, length);
        if (length > SMALL_BYTES) {
            return new ParquetInput(file, length);
        }
        try (InputStream input = file.newStream()) {
            byte[] content = input.readAllBytes();
            return new ParquetInput(new InMemoryInputFile(location, content), content.length);
        }
    }

    @Override
    public long getLength() {
        return length;
    }

    @Override
    public SeekableInputStream newStream() {
        org.apache.iceberg.io.SeekableInputStream input = file.newStream();
        return new DelegatingSeekableInputStream(input) {
            @Override
            public long getPos() throws IOException {
                return input.getPos();
            }

            @Override
            public void seek(long position) throws IOException {
                input.seek(position);
            }
        };
    }

    @Override
    public String toString() {
        return file.location();
    }
}
