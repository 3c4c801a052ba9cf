package io.freshet.iceberg.parquet;

import com.github.luben.zstd.Zstd;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.ParquetDecodingException;

/** Parquet's codecs, but for Zstandard, the usual one, which is called directly: that spares starting Hadoop. */
final class Decompressors implements CompressionCodecFactory {
    private final CodecFactory standard = new CodecFactory(new PlainParquetConfiguration(), 0);

    /** The content as an array of exactly its size. */
    static byte[] bytesOf(BytesInput input) throws IOException {
        byte[] bytes = new byte[Math.toIntExact(input.size())];
        new DataInputStream(input.toInputStream()).readFully(bytes);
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
            return BytesInput.from(expand(bytesOf(input), size));
        }

        @Override
        public void decompress(ByteBuffer input, int compressedSize, ByteBuffer output, int size) {
            byte[] compressed = new byte[compressedSize];
            input.get(compressed);
            output.put(expand(compressed, size));
        }

        @Override
        public void release() {}

        private static byte[] expand(byte[] compressed, int size) {
            byte[] content = new byte[size];
            if (size > 0 && Zstd.decompress(content, compressed) != size) {
                throw new ParquetDecodingException("a page does not have its stated size");
            }
            return content;
        }
    }
}
