package io.freshet.engine.state;

import io.freshet.engine.memory.ScratchFile;
import java.nio.file.Path;
import org.roaringbitmap.RoaringBitmap;

/**
 * The numbered pages of a partition's local file. No restart reads it, so nothing is ever forced to the disk.
 *
 * <p>Bytes that are too long for a node lie in a <em>chain</em> of pages, each of which starts with the next one's number.
 */
final class PageFile implements AutoCloseable {
    private static final int CHAIN_BYTES = Node.BYTES - Integer.BYTES;

    private final ScratchFile file;
    private final RoaringBitmap free = new RoaringBitmap();
    private int end;

    PageFile(Path directory) {
        file = new ScratchFile(directory);
    }

    int allocate() {
        if (free.isEmpty()) {
            end = Math.incrementExact(end);
            return end - 1;
        }
        int page = free.first();
        free.remove(page);
        return page;
    }

    void free(int page) {
        free.add(page);
    }

    /** The size that the file has, or will have once all its pages are written. */
    long bytes() {
        return (long) end * Node.BYTES;
    }

    void read(int page, byte[] bytes) {
        file.read((long) page * Node.BYTES, bytes);
    }

    void write(int page, byte[] bytes) {
        file.write((long) page * Node.BYTES, bytes, Node.BYTES);
    }

    /** Returns the first page. */
    int writeChain(Span content) {
        byte[] bytes = new byte[Node.BYTES];
        int first = allocate();
        for (int page = first, done = 0; page != Node.NO_PAGE; done += CHAIN_BYTES) {
            int rest = content.length - done;
            int next = rest > CHAIN_BYTES ? allocate() : Node.NO_PAGE;
            Pages.setInt(bytes, 0, next);
            System.arraycopy(content.bytes, content.start + done, bytes, Integer.BYTES, Math.min(rest, CHAIN_BYTES));
            write(page, bytes);
            page = next;
        }
        return first;
    }

    byte[] readChain(int first, int length) {
        byte[] content = new byte[length];
        byte[] bytes = new byte[Node.BYTES];
        for (int page = first, done = 0; page != Node.NO_PAGE; page = Pages.getInt(bytes, 0), done += CHAIN_BYTES) {
            read(page, bytes);
            System.arraycopy(bytes, Integer.BYTES, content, done, Math.min(length - done, CHAIN_BYTES));
        }
        return content;
    }

    void freeChain(int first) {
        byte[] next = new byte[Integer.BYTES];
        for (int page = first; page != Node.NO_PAGE; page = Pages.getInt(next, 0)) {
            read(page, next);
            free(page);
        }
    }

    /** Deletes the file and frees all pages. */
    @Override
    public void close() {
        free.clear();
        end = 0;
        file.close();
    }
}
