package io.github.delaytask.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;

/**
 * A script's arguments. They travel together as MessagePack, which Redis's Lua reads in one call, because Redisson and
 * Redis spend more on each separate argument than on its bytes. Lua can take a few thousand this way.
 */
final class Arguments {

    private static final int FALSE = 0xc2;
    private static final int TRUE = 0xc3;
    private static final int DOUBLE = 0xcb;
    private static final int STRING = 0xdb;
    private static final int LARGE = 512;

    private final ByteBuf packed = Unpooled.buffer(2048);
    private final List<byte[]> large = new ArrayList<>();

    Arguments add(byte[] value) {
        packed.writeByte(STRING).writeInt(value.length).writeBytes(value);
        return this;
    }

    Arguments add(String value) {
        return add(value.getBytes(UTF_8));
    }

    /** Adds a Lua number, which is exact up to 2<sup>53</sup>. */
    Arguments add(long value) {
        packed.writeByte(DOUBLE).writeDouble((double) value);
        return this;
    }

    Arguments add(boolean value) {
        packed.writeByte(value ? TRUE : FALSE);
        return this;
    }

    /** Adds a value, or if it is large, its index in ARGV. That saves Redis from copying it once more to unpack it. */
    Arguments addLarge(byte[] value) {
        if (value.length < LARGE) {
            return add(value);
        }
        large.add(value);
        return add(large.size() + 2L);
    }

    /** Returns the ARGV that prelude.lua describes, as the bytes that Redisson's codec wants. */
    Object[] toArgv(long shiftMillis) {
        List<byte[]> all = new ArrayList<>(large.size() + 2);
        all.add(Long.toString(shiftMillis).getBytes(UTF_8));
        all.add(ByteBufUtil.getBytes(packed));
        all.addAll(large);
        return all.toArray();
    }
}
