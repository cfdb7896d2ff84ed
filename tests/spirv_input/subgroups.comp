void main() {
    uint lane = gl_SubgroupInvocationID, size = gl_SubgroupSize, a = word(0);
    int s = int(word(1));
    bool odd = (a & 1) != 0;
    put(gl_SubgroupEqMask); put(gl_SubgroupGeMask); put(gl_SubgroupGtMask);
    put(gl_SubgroupLeMask); put(gl_SubgroupLtMask); put(gl_SubgroupID); put(gl_NumSubgroups);
    uvec4 ballot = subgroupBallot(odd || lane == 1);
    put(ballot); put(subgroupInverseBallot(ballot)); put(subgroupBallotBitExtract(ballot, a % size));
    put(subgroupBallotBitCount(ballot)); put(subgroupBallotInclusiveBitCount(ballot));
    put(subgroupBallotExclusiveBitCount(ballot));
    put(subgroupBallotFindLSB(ballot)); put(subgroupBallotFindMSB(ballot));
    put(subgroupElect()); put(subgroupAll(odd)); put(subgroupAny(odd));
    put(subgroupAllEqual(uvec2(ME / 32, 1))); put(subgroupAllEqual(a));
    put(subgroupBroadcast(a, 2)); put(subgroupBroadcastFirst(odd)); put(subgroupShuffle(s, a % size));
    put(subgroupShuffleXor(odd, 1)); put(subgroupRotate(a, 3)); put(subgroupClusteredRotate(a, 1, 4));
    uint above = subgroupShuffleDown(a, 1), below = subgroupShuffleUp(a, 1);
    put(lane + 1 < size ? above : 0); put(lane > 0 ? below : 0);
    put(subgroupQuadBroadcast(a, 3)); put(subgroupQuadSwapDiagonal(a)); put(subgroupQuadSwapVertical(odd));

    if (word(2) % 4 == 0) return;
    put(subgroupAdd(a)); put(subgroupInclusiveAdd(s)); put(subgroupExclusiveMul(a | 1));
    put(subgroupMin(s)); put(subgroupMax(a)); put(subgroupXor(odd)); put(subgroupAnd(a | word(3)));
    put(subgroupInclusiveMin(s)); put(subgroupExclusiveMax(s)); put(subgroupExclusiveMin(a));
    put(subgroupExclusiveAnd(odd)); put(subgroupInclusiveXor(uvec4(a, s, 1, 2)));
    put(subgroupClusteredAdd(a, 4)); put(subgroupClusteredMax(s, 2));
    near(subgroupInclusiveMax(real(0))); near(subgroupAdd(real4(0)));
}
