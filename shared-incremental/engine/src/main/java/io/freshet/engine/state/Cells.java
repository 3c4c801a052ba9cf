package io.freshet.engine.state;

import java.util.Arrays;

/**
 * How keys and values of any length lie in a {@link Node}. Of a long key, the cell has the first bytes, which decide most
 * comparisons. A long key or value ends in a link: the first page of a chain that holds all of it, and its length.
 */
final class Cells {
    private static final int KEY_PREFIX = 600;
    private static final int LINK = 2 * Integer.BYTES;

    private final PageFile file;

    Cells(PageFile file) {
        this.file = file;
    }

    /** Writes a cell at the start of an array of {@link Node#MAX_CELL_BYTES}, and returns its size. */
    int encode(Span key, Span value, byte[] cell) {
        boolean longKey = key.length > KEY_PREFIX;
        int keyEnd = Node.CELL_HEADER + Math.min(key.length, KEY_PREFIX);
        System.arraycopy(key.bytes, key.start, cell, Node.CELL_HEADER, keyEnd - Node.CELL_HEADER);
        keyEnd = longKey ? writeLink(key, cell, keyEnd) : keyEnd;
        boolean longValue = value.length > Node.MAX_CELL_BYTES - keyEnd;
        int end = longValue ? writeLink(value, cell, keyEnd) : value.copyTo(cell, keyEnd);
        Node.set(cell, 0, (keyEnd - Node.CELL_HEADER) | (longKey ? Node.OVERFLOWS : 0));
        Node.set(cell, 2, (end - keyEnd) | (longValue ? Node.OVERFLOWS : 0));
        return end;
    }

    private int writeLink(Span content, byte[] cell, int at) {
        Pages.setInt(cell, at, file.writeChain(content));
        Pages.setInt(cell, at + Integer.BYTES, content.length);
        return at + LINK;
    }

    /** Compares a key with that of a cell, as unsigned bytes. */
    int compare(Span key, Node node, int cell) {
        int start = cell + Node.CELL_HEADER;
        if (!node.keyOverflows(cell)) {
            return key.compareTo(node.bytes, start, node.keyLength(cell));
        }
        int keyEnd = key.start + Math.min(key.length, KEY_PREFIX);
        int order = Arrays.compareUnsigned(key.bytes, key.start, keyEnd, node.bytes, start, start + KEY_PREFIX);
        if (order != 0) {
            return order;
        }
        byte[] whole = follow(node, start + KEY_PREFIX);
        return key.compareTo(whole, 0, whole.length);
    }

    void readKey(Node node, int cell, Span key) {
        if (node.keyOverflows(cell)) {
            key.set(follow(node, node.valueStart(cell) - LINK));
        } else {
            key.set(node.bytes, cell + Node.CELL_HEADER, node.keyLength(cell));
        }
    }

    void readValue(Node node, int cell, Span value) {
        if (node.valueOverflows(cell)) {
            value.set(follow(node, node.valueStart(cell)));
        } else {
            value.set(node.bytes, node.valueStart(cell), node.valueLength(cell));
        }
    }

    static int valueLength(Node node, int cell) {
        return node.valueOverflows(cell)
                ? Pages.getInt(node.bytes, node.valueStart(cell) + Integer.BYTES)
                : node.valueLength(cell);
    }

    private byte[] follow(Node node, int link) {
        return file.readChain(Pages.getInt(node.bytes, link), Pages.getInt(node.bytes, link + Integer.BYTES));
    }

    /** Takes a cell out of its node, and frees its chains. */
    void remove(Node node, int index) {
        int cell = node.cell(index);
        if (node.keyOverflows(cell)) {
            file.freeChain(Pages.getInt(node.bytes, node.valueStart(cell) - LINK));
        }
        if (node.valueOverflows(cell)) {
            file.freeChain(Pages.getInt(node.bytes, node.valueStart(cell)));
        }
        node.remove(index);
    }
}
