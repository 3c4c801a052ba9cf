package io.freshet.iceberg.parquet;

import com.github.luben.zstd.Zstd;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.ParquetDecodingException;
import org.jspecify.annotations.Nullable;

/** Parquet's codecs, but for Zstandard, the usual one, which is called directly: that spares starting Hadoop. */
final class Decompressors implements CompressionCodecFactory {
    private final CodecFactory standard = new CodecFactory(new PlainParquetConfiguration(), 0);

    /** The content as an array of exactly its size, which may be the input's own. */
    @SuppressWarnings("ByteBufferBackingArray")
    static byte[] bytesOf(BytesInput input) throws IOException {
        ByteBuffer content = input.toInputStream().slice(Math.toIntExact(input.size()));
        if (content.hasArray() && content.array().length == content.remaining()) {
            return content.array();
        }
        byte[] bytes = new byte[content.remaining()];
        content.get(bytes);
        return bytes;
    }

    @Override
    public BytesInputCompressor getCompressor(CompressionCodecName codec) {
        return standard.getCompressor(codec);
    }

    @Override
    public BytesInputDecompressor getDecompressor(CompressionCodecName codec) {
        return switch (codec) {
            case ZSTD -> new Zstandard();
            case BROTLI, LZO ->
                throw new FreshetException(ErrorCode.NOT_SUPPORTED, codec + " compression is not supported");
            default -> standard.getDecompressor(codec);
        };
    }

    @Override
    public void release() {
        standard.release();
    }

    private static final class Zstandard implements BytesInputDecompressor {
        @Override
        public BytesInput decompress(BytesInput input, int size) throws IOException {
            // The library asks for every page that a reader passes over, so nothing is expanded until it is read.
            return BytesInput.from(new Expansion(input, size), size);
        }

        @Override
        public void decompress(ByteBuffer input, int compressedSize, ByteBuffer output, int size) {
            byte[] compressed = new byte[compressedSize];
            input.get(compressed);
            byte[] content = new byte[size];
            expand(compressed, content);
            output.put(content);
        }

        @Override
        public void release() {}
    }

    private static void expand(byte[] compressed, byte[] content) {
        if (content.length > 0 && Zstd.decompress(content, compressed) != content.length) {
            throw new ParquetDecodingException("a page does not have its stated size");
        }
    }

    /** A page's content. If it is read whole, as is usual, it is expanded straight into the reader's array. */
    private static final class Expansion extends InputStream {
        private final BytesInput compressed;
        private final int size;
        private @Nullable InputStream rest;

        Expansion(BytesInput compressed, int size) {
            this.compressed = compressed;
            this.size = size;
        }

        @Override
        public int read(byte[] target, int offset, int length) throws IOException {
            if (rest == null && length == size && target.length == size) {
                rest = InputStream.nullInputStream();
                expand(bytesOf(compressed), target);
                return size;
            }
            return rest().read(target, offset, length);
        }

        @Override
        public int read() throws IOException {
            return rest().read();
        }

        private InputStream rest() throws IOException {
            if (rest == null) {
                byte[] content = new byte[size];
                expand(bytesOf(compressed), content);
                rest = new ByteArrayInputStream(content);
            }
            return rest;
        }
    }
}
