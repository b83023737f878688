package apicheck;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;
import org.objectweb.asm.tree.TryCatchBlockNode;

/** The lowest API level on which each instruction of a method can run, given its tests of SDK_INT by < and >=. */
final class Guards {
    private final Map<AbstractInsnNode, Integer> levels = new HashMap<>();
    private final Deque<AbstractInsnNode> pending = new ArrayDeque<>();
    private final MethodNode method;

    Guards(MethodNode method, int entryLevel) {
        this.method = method;
        reach(method.instructions.getFirst(), entryLevel);
        while (!pending.isEmpty()) {
            follow(pending.pop());
        }
    }

    int levelAt(AbstractInsnNode instruction) {
        return levels.getOrDefault(instruction, Integer.MAX_VALUE);
    }

    private void reach(AbstractInsnNode instruction, int level) {
        if (instruction != null && level < levelAt(instruction)) {
            levels.put(instruction, level);
            pending.push(instruction);
        }
    }

    private void follow(AbstractInsnNode instruction) {
        int level = levelAt(instruction);
        int opcode = instruction.getOpcode();
        int guarded = Math.max(level, comparedLevel(instruction));
        List<LabelNode> targets = targets(instruction);
        targets.forEach(target -> reach(target, opcode == Opcodes.IF_ICMPGE ? guarded : level));
        boolean leaves = opcode == Opcodes.ATHROW || (opcode >= Opcodes.GOTO && opcode <= Opcodes.RETURN);
        if (!leaves) {
            reach(instruction.getNext(), opcode == Opcodes.IF_ICMPLT ? guarded : level);
        }
        int index = method.instructions.indexOf(instruction);
        for (TryCatchBlockNode block : method.tryCatchBlocks) {
            if (method.instructions.indexOf(block.start) <= index && index < method.instructions.indexOf(block.end)) {
                reach(block.handler, level);
            }
        }
    }

    /** The number that SDK_INT is compared with just before this instruction, or 0. */
    private static int comparedLevel(AbstractInsnNode instruction) {
        AbstractInsnNode number = instruction.getPrevious();
        if (number == null
                || number.getOpcode() != Opcodes.BIPUSH
                || !(number.getPrevious() instanceof FieldInsnNode)) {
            return 0;
        }
        FieldInsnNode field = (FieldInsnNode) number.getPrevious();
        boolean isSdk = field.owner.equals("android/os/Build$VERSION") && field.name.equals("SDK_INT");
        return isSdk ? ((IntInsnNode) number).operand : 0;
    }

    private static List<LabelNode> targets(AbstractInsnNode instruction) {
        List<LabelNode> targets = new ArrayList<>();
        if (instruction instanceof JumpInsnNode) {
            targets.add(((JumpInsnNode) instruction).label);
        } else if (instruction instanceof TableSwitchInsnNode) {
            targets.addAll(((TableSwitchInsnNode) instruction).labels);
            targets.add(((TableSwitchInsnNode) instruction).dflt);
        } else if (instruction instanceof LookupSwitchInsnNode) {
            targets.addAll(((LookupSwitchInsnNode) instruction).labels);
            targets.add(((LookupSwitchInsnNode) instruction).dflt);
        }
        return targets;
    }
}
