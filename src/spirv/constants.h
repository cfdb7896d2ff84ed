// The numbers of SPIR-V, under Khronos's names.
// Written by tools/spirv_constants.py from the grammar of SPIR-V 1.6, revision 1.
//
// clang-format off
// Copyright (c) 2014-2020 The Khronos Group Inc.
//
// Permission is hereby granted, free of charge, to any person obtaining a copy
// of this software and/or associated documentation files (the "Materials"),
// to deal in the Materials without restriction, including without limitation
// the rights to use, copy, modify, merge, publish, distribute, sublicense,
// and/or sell copies of the Materials, and to permit persons to whom the
// Materials are furnished to do so, subject to the following conditions:
//
// The above copyright notice and this permission notice shall be included in
// all copies or substantial portions of the Materials.
//
// MODIFICATIONS TO THIS FILE MAY MEAN IT NO LONGER ACCURATELY REFLECTS KHRONOS
// STANDARDS. THE UNMODIFIED, NORMATIVE VERSIONS OF KHRONOS SPECIFICATIONS AND
// HEADER INFORMATION ARE LOCATED AT https://www.khronos.org/registry/
//
// THE MATERIALS ARE PROVIDED "AS IS", WITHOUT WARRANTY OF ANY KIND, EXPRESS
// OR IMPLIED, INCLUDING BUT NOT LIMITED TO THE WARRANTIES OF MERCHANTABILITY,
// FITNESS FOR A PARTICULAR PURPOSE AND NONINFRINGEMENT. IN NO EVENT SHALL
// THE AUTHORS OR COPYRIGHT HOLDERS BE LIABLE FOR ANY CLAIM, DAMAGES OR OTHER
// LIABILITY, WHETHER IN AN ACTION OF CONTRACT, TORT OR OTHERWISE, ARISING
// FROM,OUT OF OR IN CONNECTION WITH THE MATERIALS OR THE USE OR OTHER DEALINGS
// IN THE MATERIALS.
#ifndef UMBER_SPIRV_CONSTANTS_H
#define UMBER_SPIRV_CONSTANTS_H

#include "spirv/names.h"

enum { SpvMagicNumber = 0x07230203 };

typedef enum {
    SpvOpNop, SpvOpUndef, SpvOpSourceContinued, SpvOpSource, SpvOpSourceExtension, SpvOpName,
    SpvOpMemberName, SpvOpString, SpvOpLine, SpvOpExtension = 10, SpvOpExtInstImport, SpvOpExtInst,
    SpvOpMemoryModel = 14, SpvOpEntryPoint, SpvOpExecutionMode, SpvOpCapability, SpvOpTypeVoid = 19,
    SpvOpTypeBool, SpvOpTypeInt, SpvOpTypeFloat, SpvOpTypeVector, SpvOpTypeMatrix, SpvOpTypeImage,
    SpvOpTypeSampler, SpvOpTypeSampledImage, SpvOpTypeArray, SpvOpTypeRuntimeArray, SpvOpTypeStruct,
    SpvOpTypeOpaque, SpvOpTypePointer, SpvOpTypeFunction, SpvOpTypeEvent, SpvOpTypeDeviceEvent,
    SpvOpTypeReserveId, SpvOpTypeQueue, SpvOpTypePipe, SpvOpTypeForwardPointer,
    SpvOpConstantTrue = 41, SpvOpConstantFalse, SpvOpConstant, SpvOpConstantComposite,
    SpvOpConstantSampler, SpvOpConstantNull, SpvOpSpecConstantTrue = 48, SpvOpSpecConstantFalse,
    SpvOpSpecConstant, SpvOpSpecConstantComposite, SpvOpSpecConstantOp, SpvOpFunction = 54,
    SpvOpFunctionParameter, SpvOpFunctionEnd, SpvOpFunctionCall, SpvOpVariable = 59,
    SpvOpImageTexelPointer, SpvOpLoad, SpvOpStore, SpvOpCopyMemory, SpvOpCopyMemorySized,
    SpvOpAccessChain, SpvOpInBoundsAccessChain, SpvOpPtrAccessChain, SpvOpArrayLength,
    SpvOpGenericPtrMemSemantics, SpvOpInBoundsPtrAccessChain, SpvOpDecorate, SpvOpMemberDecorate,
    SpvOpDecorationGroup, SpvOpGroupDecorate, SpvOpGroupMemberDecorate,
    SpvOpVectorExtractDynamic = 77, SpvOpVectorInsertDynamic, SpvOpVectorShuffle,
    SpvOpCompositeConstruct, SpvOpCompositeExtract, SpvOpCompositeInsert, SpvOpCopyObject,
    SpvOpTranspose, SpvOpSampledImage = 86, SpvOpImageSampleImplicitLod,
    SpvOpImageSampleExplicitLod, SpvOpImageSampleDrefImplicitLod, SpvOpImageSampleDrefExplicitLod,
    SpvOpImageSampleProjImplicitLod, SpvOpImageSampleProjExplicitLod,
    SpvOpImageSampleProjDrefImplicitLod, SpvOpImageSampleProjDrefExplicitLod, SpvOpImageFetch,
    SpvOpImageGather, SpvOpImageDrefGather, SpvOpImageRead, SpvOpImageWrite, SpvOpImage,
    SpvOpImageQueryFormat, SpvOpImageQueryOrder, SpvOpImageQuerySizeLod, SpvOpImageQuerySize,
    SpvOpImageQueryLod, SpvOpImageQueryLevels, SpvOpImageQuerySamples, SpvOpConvertFToU = 109,
    SpvOpConvertFToS, SpvOpConvertSToF, SpvOpConvertUToF, SpvOpUConvert, SpvOpSConvert,
    SpvOpFConvert, SpvOpQuantizeToF16, SpvOpConvertPtrToU, SpvOpSatConvertSToU, SpvOpSatConvertUToS,
    SpvOpConvertUToPtr, SpvOpPtrCastToGeneric, SpvOpGenericCastToPtr, SpvOpGenericCastToPtrExplicit,
    SpvOpBitcast, SpvOpSNegate = 126, SpvOpFNegate, SpvOpIAdd, SpvOpFAdd, SpvOpISub, SpvOpFSub,
    SpvOpIMul, SpvOpFMul, SpvOpUDiv, SpvOpSDiv, SpvOpFDiv, SpvOpUMod, SpvOpSRem, SpvOpSMod,
    SpvOpFRem, SpvOpFMod, SpvOpVectorTimesScalar, SpvOpMatrixTimesScalar, SpvOpVectorTimesMatrix,
    SpvOpMatrixTimesVector, SpvOpMatrixTimesMatrix, SpvOpOuterProduct, SpvOpDot, SpvOpIAddCarry,
    SpvOpISubBorrow, SpvOpUMulExtended, SpvOpSMulExtended, SpvOpAny = 154, SpvOpAll, SpvOpIsNan,
    SpvOpIsInf, SpvOpIsFinite, SpvOpIsNormal, SpvOpSignBitSet, SpvOpLessOrGreater, SpvOpOrdered,
    SpvOpUnordered, SpvOpLogicalEqual, SpvOpLogicalNotEqual, SpvOpLogicalOr, SpvOpLogicalAnd,
    SpvOpLogicalNot, SpvOpSelect, SpvOpIEqual, SpvOpINotEqual, SpvOpUGreaterThan, SpvOpSGreaterThan,
    SpvOpUGreaterThanEqual, SpvOpSGreaterThanEqual, SpvOpULessThan, SpvOpSLessThan,
    SpvOpULessThanEqual, SpvOpSLessThanEqual, SpvOpFOrdEqual, SpvOpFUnordEqual, SpvOpFOrdNotEqual,
    SpvOpFUnordNotEqual, SpvOpFOrdLessThan, SpvOpFUnordLessThan, SpvOpFOrdGreaterThan,
    SpvOpFUnordGreaterThan, SpvOpFOrdLessThanEqual, SpvOpFUnordLessThanEqual,
    SpvOpFOrdGreaterThanEqual, SpvOpFUnordGreaterThanEqual, SpvOpShiftRightLogical = 194,
    SpvOpShiftRightArithmetic, SpvOpShiftLeftLogical, SpvOpBitwiseOr, SpvOpBitwiseXor,
    SpvOpBitwiseAnd, SpvOpNot, SpvOpBitFieldInsert, SpvOpBitFieldSExtract, SpvOpBitFieldUExtract,
    SpvOpBitReverse, SpvOpBitCount, SpvOpDPdx = 207, SpvOpDPdy, SpvOpFwidth, SpvOpDPdxFine,
    SpvOpDPdyFine, SpvOpFwidthFine, SpvOpDPdxCoarse, SpvOpDPdyCoarse, SpvOpFwidthCoarse,
    SpvOpEmitVertex = 218, SpvOpEndPrimitive, SpvOpEmitStreamVertex, SpvOpEndStreamPrimitive,
    SpvOpControlBarrier = 224, SpvOpMemoryBarrier, SpvOpAtomicLoad = 227, SpvOpAtomicStore,
    SpvOpAtomicExchange, SpvOpAtomicCompareExchange, SpvOpAtomicCompareExchangeWeak,
    SpvOpAtomicIIncrement, SpvOpAtomicIDecrement, SpvOpAtomicIAdd, SpvOpAtomicISub, SpvOpAtomicSMin,
    SpvOpAtomicUMin, SpvOpAtomicSMax, SpvOpAtomicUMax, SpvOpAtomicAnd, SpvOpAtomicOr,
    SpvOpAtomicXor, SpvOpPhi = 245, SpvOpLoopMerge, SpvOpSelectionMerge, SpvOpLabel, SpvOpBranch,
    SpvOpBranchConditional, SpvOpSwitch, SpvOpKill, SpvOpReturn, SpvOpReturnValue, SpvOpUnreachable,
    SpvOpLifetimeStart, SpvOpLifetimeStop, SpvOpGroupAsyncCopy = 259, SpvOpGroupWaitEvents,
    SpvOpGroupAll, SpvOpGroupAny, SpvOpGroupBroadcast, SpvOpGroupIAdd, SpvOpGroupFAdd,
    SpvOpGroupFMin, SpvOpGroupUMin, SpvOpGroupSMin, SpvOpGroupFMax, SpvOpGroupUMax, SpvOpGroupSMax,
    SpvOpImageSparseSampleImplicitLod = 305, SpvOpImageSparseSampleExplicitLod,
    SpvOpImageSparseSampleDrefImplicitLod, SpvOpImageSparseSampleDrefExplicitLod,
    SpvOpImageSparseSampleProjImplicitLod, SpvOpImageSparseSampleProjExplicitLod,
    SpvOpImageSparseSampleProjDrefImplicitLod, SpvOpImageSparseSampleProjDrefExplicitLod,
    SpvOpImageSparseFetch, SpvOpImageSparseGather, SpvOpImageSparseDrefGather,
    SpvOpImageSparseTexelsResident, SpvOpNoLine, SpvOpAtomicFlagTestAndSet, SpvOpAtomicFlagClear,
    SpvOpImageSparseRead, SpvOpSizeOf, SpvOpTypePipeStorage, SpvOpTypeNamedBarrier = 327,
    SpvOpNamedBarrierInitialize, SpvOpMemoryNamedBarrier, SpvOpModuleProcessed,
    SpvOpExecutionModeId, SpvOpDecorateId, SpvOpGroupNonUniformElect, SpvOpGroupNonUniformAll,
    SpvOpGroupNonUniformAny, SpvOpGroupNonUniformAllEqual, SpvOpGroupNonUniformBroadcast,
    SpvOpGroupNonUniformBroadcastFirst, SpvOpGroupNonUniformBallot,
    SpvOpGroupNonUniformInverseBallot, SpvOpGroupNonUniformBallotBitExtract,
    SpvOpGroupNonUniformBallotBitCount, SpvOpGroupNonUniformBallotFindLSB,
    SpvOpGroupNonUniformBallotFindMSB, SpvOpGroupNonUniformShuffle, SpvOpGroupNonUniformShuffleXor,
    SpvOpGroupNonUniformShuffleUp, SpvOpGroupNonUniformShuffleDown, SpvOpGroupNonUniformIAdd,
    SpvOpGroupNonUniformFAdd, SpvOpGroupNonUniformIMul, SpvOpGroupNonUniformFMul,
    SpvOpGroupNonUniformSMin, SpvOpGroupNonUniformUMin, SpvOpGroupNonUniformFMin,
    SpvOpGroupNonUniformSMax, SpvOpGroupNonUniformUMax, SpvOpGroupNonUniformFMax,
    SpvOpGroupNonUniformBitwiseAnd, SpvOpGroupNonUniformBitwiseOr, SpvOpGroupNonUniformBitwiseXor,
    SpvOpGroupNonUniformLogicalAnd, SpvOpGroupNonUniformLogicalOr, SpvOpGroupNonUniformLogicalXor,
    SpvOpGroupNonUniformQuadBroadcast, SpvOpGroupNonUniformQuadSwap, SpvOpCopyLogical = 400,
    SpvOpPtrEqual, SpvOpPtrNotEqual, SpvOpPtrDiff, SpvOpTerminateInvocation = 4416,
    SpvOpSubgroupBallotKHR = 4421, SpvOpSubgroupFirstInvocationKHR, SpvOpSubgroupAllKHR = 4428,
    SpvOpSubgroupAnyKHR, SpvOpSubgroupAllEqualKHR, SpvOpGroupNonUniformRotateKHR,
    SpvOpSubgroupReadInvocationKHR, SpvOpTraceRayKHR = 4445, SpvOpExecuteCallableKHR,
    SpvOpConvertUToAccelerationStructureKHR, SpvOpIgnoreIntersectionKHR, SpvOpTerminateRayKHR,
    SpvOpSDot, SpvOpSDotKHR = 4450, SpvOpUDot, SpvOpUDotKHR = 4451, SpvOpSUDot,
    SpvOpSUDotKHR = 4452, SpvOpSDotAccSat, SpvOpSDotAccSatKHR = 4453, SpvOpUDotAccSat,
    SpvOpUDotAccSatKHR = 4454, SpvOpSUDotAccSat, SpvOpSUDotAccSatKHR = 4455,
    SpvOpTypeRayQueryKHR = 4472, SpvOpRayQueryInitializeKHR, SpvOpRayQueryTerminateKHR,
    SpvOpRayQueryGenerateIntersectionKHR, SpvOpRayQueryConfirmIntersectionKHR,
    SpvOpRayQueryProceedKHR, SpvOpRayQueryGetIntersectionTypeKHR = 4479,
    SpvOpGroupIAddNonUniformAMD = 5000, SpvOpGroupFAddNonUniformAMD, SpvOpGroupFMinNonUniformAMD,
    SpvOpGroupUMinNonUniformAMD, SpvOpGroupSMinNonUniformAMD, SpvOpGroupFMaxNonUniformAMD,
    SpvOpGroupUMaxNonUniformAMD, SpvOpGroupSMaxNonUniformAMD, SpvOpFragmentMaskFetchAMD = 5011,
    SpvOpFragmentFetchAMD, SpvOpReadClockKHR = 5056, SpvOpHitObjectRecordHitMotionNV = 5249,
    SpvOpHitObjectRecordHitWithIndexMotionNV, SpvOpHitObjectRecordMissMotionNV,
    SpvOpHitObjectGetWorldToObjectNV, SpvOpHitObjectGetObjectToWorldNV,
    SpvOpHitObjectGetObjectRayDirectionNV, SpvOpHitObjectGetObjectRayOriginNV,
    SpvOpHitObjectTraceRayMotionNV, SpvOpHitObjectGetShaderRecordBufferHandleNV,
    SpvOpHitObjectGetShaderBindingTableRecordIndexNV, SpvOpHitObjectRecordEmptyNV,
    SpvOpHitObjectTraceRayNV, SpvOpHitObjectRecordHitNV, SpvOpHitObjectRecordHitWithIndexNV,
    SpvOpHitObjectRecordMissNV, SpvOpHitObjectExecuteShaderNV, SpvOpHitObjectGetCurrentTimeNV,
    SpvOpHitObjectGetAttributesNV, SpvOpHitObjectGetHitKindNV, SpvOpHitObjectGetPrimitiveIndexNV,
    SpvOpHitObjectGetGeometryIndexNV, SpvOpHitObjectGetInstanceIdNV,
    SpvOpHitObjectGetInstanceCustomIndexNV, SpvOpHitObjectGetWorldRayDirectionNV,
    SpvOpHitObjectGetWorldRayOriginNV, SpvOpHitObjectGetRayTMaxNV, SpvOpHitObjectGetRayTMinNV,
    SpvOpHitObjectIsEmptyNV, SpvOpHitObjectIsHitNV, SpvOpHitObjectIsMissNV,
    SpvOpReorderThreadWithHitObjectNV, SpvOpReorderThreadWithHintNV, SpvOpTypeHitObjectNV,
    SpvOpImageSampleFootprintNV = 5283, SpvOpEmitMeshTasksEXT = 5294, SpvOpSetMeshOutputsEXT,
    SpvOpGroupNonUniformPartitionNV, SpvOpWritePackedPrimitiveIndices4x8NV = 5299,
    SpvOpReportIntersectionNV = 5334, SpvOpReportIntersectionKHR = 5334, SpvOpIgnoreIntersectionNV,
    SpvOpTerminateRayNV, SpvOpTraceNV, SpvOpTraceMotionNV, SpvOpTraceRayMotionNV,
    SpvOpTypeAccelerationStructureNV = 5341, SpvOpTypeAccelerationStructureKHR = 5341,
    SpvOpExecuteCallableNV = 5344, SpvOpTypeCooperativeMatrixNV = 5358,
    SpvOpCooperativeMatrixLoadNV, SpvOpCooperativeMatrixStoreNV, SpvOpCooperativeMatrixMulAddNV,
    SpvOpCooperativeMatrixLengthNV, SpvOpBeginInvocationInterlockEXT = 5364,
    SpvOpEndInvocationInterlockEXT, SpvOpDemoteToHelperInvocation = 5380,
    SpvOpDemoteToHelperInvocationEXT = 5380, SpvOpIsHelperInvocationEXT,
    SpvOpConvertUToImageNV = 5391, SpvOpConvertUToSamplerNV, SpvOpConvertImageToUNV,
    SpvOpConvertSamplerToUNV, SpvOpConvertUToSampledImageNV, SpvOpConvertSampledImageToUNV,
    SpvOpSamplerImageAddressingModeNV, SpvOpAtomicFMinEXT = 5614, SpvOpAtomicFMaxEXT,
    SpvOpAssumeTrueKHR = 5630, SpvOpExpectKHR, SpvOpDecorateString,
    SpvOpDecorateStringGOOGLE = 5632, SpvOpMemberDecorateString,
    SpvOpMemberDecorateStringGOOGLE = 5633, SpvOpRayQueryGetRayTMinKHR = 6016,
    SpvOpRayQueryGetRayFlagsKHR, SpvOpRayQueryGetIntersectionTKHR,
    SpvOpRayQueryGetIntersectionInstanceCustomIndexKHR, SpvOpRayQueryGetIntersectionInstanceIdKHR,
    SpvOpRayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR,
    SpvOpRayQueryGetIntersectionGeometryIndexKHR, SpvOpRayQueryGetIntersectionPrimitiveIndexKHR,
    SpvOpRayQueryGetIntersectionBarycentricsKHR, SpvOpRayQueryGetIntersectionFrontFaceKHR,
    SpvOpRayQueryGetIntersectionCandidateAABBOpaqueKHR,
    SpvOpRayQueryGetIntersectionObjectRayDirectionKHR,
    SpvOpRayQueryGetIntersectionObjectRayOriginKHR, SpvOpRayQueryGetWorldRayDirectionKHR,
    SpvOpRayQueryGetWorldRayOriginKHR, SpvOpRayQueryGetIntersectionObjectToWorldKHR,
    SpvOpRayQueryGetIntersectionWorldToObjectKHR, SpvOpAtomicFAddEXT = 6035,
    SpvOpGroupIMulKHR = 6401, SpvOpGroupFMulKHR, SpvOpGroupBitwiseAndKHR, SpvOpGroupBitwiseOrKHR,
    SpvOpGroupBitwiseXorKHR, SpvOpGroupLogicalAndKHR, SpvOpGroupLogicalOrKHR,
    SpvOpGroupLogicalXorKHR,
} SpvOp;

typedef enum {
    GLSLstd450Round = 1, GLSLstd450RoundEven, GLSLstd450Trunc, GLSLstd450FAbs, GLSLstd450SAbs,
    GLSLstd450FSign, GLSLstd450SSign, GLSLstd450Floor, GLSLstd450Ceil, GLSLstd450Fract,
    GLSLstd450Radians, GLSLstd450Degrees, GLSLstd450Sin, GLSLstd450Cos, GLSLstd450Tan,
    GLSLstd450Asin, GLSLstd450Acos, GLSLstd450Atan, GLSLstd450Sinh, GLSLstd450Cosh, GLSLstd450Tanh,
    GLSLstd450Asinh, GLSLstd450Acosh, GLSLstd450Atanh, GLSLstd450Atan2, GLSLstd450Pow,
    GLSLstd450Exp, GLSLstd450Log, GLSLstd450Exp2, GLSLstd450Log2, GLSLstd450Sqrt,
    GLSLstd450InverseSqrt, GLSLstd450Determinant, GLSLstd450MatrixInverse, GLSLstd450Modf,
    GLSLstd450ModfStruct, GLSLstd450FMin, GLSLstd450UMin, GLSLstd450SMin, GLSLstd450FMax,
    GLSLstd450UMax, GLSLstd450SMax, GLSLstd450FClamp, GLSLstd450UClamp, GLSLstd450SClamp,
    GLSLstd450FMix, GLSLstd450IMix, GLSLstd450Step, GLSLstd450SmoothStep, GLSLstd450Fma,
    GLSLstd450Frexp, GLSLstd450FrexpStruct, GLSLstd450Ldexp, GLSLstd450PackSnorm4x8,
    GLSLstd450PackUnorm4x8, GLSLstd450PackSnorm2x16, GLSLstd450PackUnorm2x16,
    GLSLstd450PackHalf2x16, GLSLstd450PackDouble2x32, GLSLstd450UnpackSnorm2x16,
    GLSLstd450UnpackUnorm2x16, GLSLstd450UnpackHalf2x16, GLSLstd450UnpackSnorm4x8,
    GLSLstd450UnpackUnorm4x8, GLSLstd450UnpackDouble2x32, GLSLstd450Length, GLSLstd450Distance,
    GLSLstd450Cross, GLSLstd450Normalize, GLSLstd450FaceForward, GLSLstd450Reflect,
    GLSLstd450Refract, GLSLstd450FindILsb, GLSLstd450FindSMsb, GLSLstd450FindUMsb,
    GLSLstd450InterpolateAtCentroid, GLSLstd450InterpolateAtSample, GLSLstd450InterpolateAtOffset,
    GLSLstd450NMin, GLSLstd450NMax, GLSLstd450NClamp,
} GLSLstd450;

typedef enum {
    SpvExecutionModelVertex, SpvExecutionModelTessellationControl,
    SpvExecutionModelTessellationEvaluation, SpvExecutionModelGeometry, SpvExecutionModelFragment,
    SpvExecutionModelGLCompute, SpvExecutionModelKernel, SpvExecutionModelTaskNV = 5267,
    SpvExecutionModelMeshNV, SpvExecutionModelRayGenerationNV = 5313,
    SpvExecutionModelRayGenerationKHR = 5313, SpvExecutionModelIntersectionNV,
    SpvExecutionModelIntersectionKHR = 5314, SpvExecutionModelAnyHitNV,
    SpvExecutionModelAnyHitKHR = 5315, SpvExecutionModelClosestHitNV,
    SpvExecutionModelClosestHitKHR = 5316, SpvExecutionModelMissNV, SpvExecutionModelMissKHR = 5317,
    SpvExecutionModelCallableNV, SpvExecutionModelCallableKHR = 5318,
    SpvExecutionModelTaskEXT = 5364, SpvExecutionModelMeshEXT,
} SpvExecutionModel;

typedef enum {
    SpvExecutionModeInvocations, SpvExecutionModeSpacingEqual,
    SpvExecutionModeSpacingFractionalEven, SpvExecutionModeSpacingFractionalOdd,
    SpvExecutionModeVertexOrderCw, SpvExecutionModeVertexOrderCcw,
    SpvExecutionModePixelCenterInteger, SpvExecutionModeOriginUpperLeft,
    SpvExecutionModeOriginLowerLeft, SpvExecutionModeEarlyFragmentTests, SpvExecutionModePointMode,
    SpvExecutionModeXfb, SpvExecutionModeDepthReplacing, SpvExecutionModeDepthGreater = 14,
    SpvExecutionModeDepthLess, SpvExecutionModeDepthUnchanged, SpvExecutionModeLocalSize,
    SpvExecutionModeLocalSizeHint, SpvExecutionModeInputPoints, SpvExecutionModeInputLines,
    SpvExecutionModeInputLinesAdjacency, SpvExecutionModeTriangles,
    SpvExecutionModeInputTrianglesAdjacency, SpvExecutionModeQuads, SpvExecutionModeIsolines,
    SpvExecutionModeOutputVertices, SpvExecutionModeOutputPoints, SpvExecutionModeOutputLineStrip,
    SpvExecutionModeOutputTriangleStrip, SpvExecutionModeVecTypeHint,
    SpvExecutionModeContractionOff, SpvExecutionModeInitializer = 33, SpvExecutionModeFinalizer,
    SpvExecutionModeSubgroupSize, SpvExecutionModeSubgroupsPerWorkgroup,
    SpvExecutionModeSubgroupsPerWorkgroupId, SpvExecutionModeLocalSizeId,
    SpvExecutionModeLocalSizeHintId, SpvExecutionModeSubgroupUniformControlFlowKHR = 4421,
    SpvExecutionModePostDepthCoverage = 4446, SpvExecutionModeDenormPreserve = 4459,
    SpvExecutionModeDenormFlushToZero, SpvExecutionModeSignedZeroInfNanPreserve,
    SpvExecutionModeRoundingModeRTE, SpvExecutionModeRoundingModeRTZ,
    SpvExecutionModeEarlyAndLateFragmentTestsAMD = 5017,
    SpvExecutionModeStencilRefReplacingEXT = 5027,
    SpvExecutionModeStencilRefUnchangedFrontAMD = 5079, SpvExecutionModeStencilRefGreaterFrontAMD,
    SpvExecutionModeStencilRefLessFrontAMD, SpvExecutionModeStencilRefUnchangedBackAMD,
    SpvExecutionModeStencilRefGreaterBackAMD, SpvExecutionModeStencilRefLessBackAMD,
    SpvExecutionModeOutputLinesNV = 5269, SpvExecutionModeOutputLinesEXT = 5269,
    SpvExecutionModeOutputPrimitivesNV, SpvExecutionModeOutputPrimitivesEXT = 5270,
    SpvExecutionModeDerivativeGroupQuadsNV = 5289, SpvExecutionModeDerivativeGroupLinearNV,
    SpvExecutionModeOutputTrianglesNV = 5298, SpvExecutionModeOutputTrianglesEXT = 5298,
    SpvExecutionModePixelInterlockOrderedEXT = 5366, SpvExecutionModePixelInterlockUnorderedEXT,
    SpvExecutionModeSampleInterlockOrderedEXT, SpvExecutionModeSampleInterlockUnorderedEXT,
    SpvExecutionModeShadingRateInterlockOrderedEXT,
    SpvExecutionModeShadingRateInterlockUnorderedEXT,
} SpvExecutionMode;

typedef enum {
    SpvStorageClassUniformConstant, SpvStorageClassInput, SpvStorageClassUniform,
    SpvStorageClassOutput, SpvStorageClassWorkgroup, SpvStorageClassCrossWorkgroup,
    SpvStorageClassPrivate, SpvStorageClassFunction, SpvStorageClassGeneric,
    SpvStorageClassPushConstant, SpvStorageClassAtomicCounter, SpvStorageClassImage,
    SpvStorageClassStorageBuffer, SpvStorageClassCallableDataNV = 5328,
    SpvStorageClassCallableDataKHR = 5328, SpvStorageClassIncomingCallableDataNV,
    SpvStorageClassIncomingCallableDataKHR = 5329, SpvStorageClassRayPayloadNV = 5338,
    SpvStorageClassRayPayloadKHR = 5338, SpvStorageClassHitAttributeNV,
    SpvStorageClassHitAttributeKHR = 5339, SpvStorageClassIncomingRayPayloadNV = 5342,
    SpvStorageClassIncomingRayPayloadKHR = 5342, SpvStorageClassShaderRecordBufferNV,
    SpvStorageClassShaderRecordBufferKHR = 5343, SpvStorageClassPhysicalStorageBuffer = 5349,
    SpvStorageClassPhysicalStorageBufferEXT = 5349, SpvStorageClassHitObjectAttributeNV = 5385,
    SpvStorageClassTaskPayloadWorkgroupEXT = 5402,
} SpvStorageClass;

typedef enum {
    SpvDecorationRelaxedPrecision, SpvDecorationSpecId, SpvDecorationBlock,
    SpvDecorationBufferBlock, SpvDecorationRowMajor, SpvDecorationColMajor,
    SpvDecorationArrayStride, SpvDecorationMatrixStride, SpvDecorationGLSLShared,
    SpvDecorationGLSLPacked, SpvDecorationCPacked, SpvDecorationBuiltIn,
    SpvDecorationNoPerspective = 13, SpvDecorationFlat, SpvDecorationPatch, SpvDecorationCentroid,
    SpvDecorationSample, SpvDecorationInvariant, SpvDecorationRestrict, SpvDecorationAliased,
    SpvDecorationVolatile, SpvDecorationConstant, SpvDecorationCoherent, SpvDecorationNonWritable,
    SpvDecorationNonReadable, SpvDecorationUniform, SpvDecorationUniformId,
    SpvDecorationSaturatedConversion, SpvDecorationStream, SpvDecorationLocation,
    SpvDecorationComponent, SpvDecorationIndex, SpvDecorationBinding, SpvDecorationDescriptorSet,
    SpvDecorationOffset, SpvDecorationXfbBuffer, SpvDecorationXfbStride, SpvDecorationFuncParamAttr,
    SpvDecorationFPRoundingMode, SpvDecorationFPFastMathMode, SpvDecorationLinkageAttributes,
    SpvDecorationNoContraction, SpvDecorationInputAttachmentIndex, SpvDecorationAlignment,
    SpvDecorationMaxByteOffset, SpvDecorationAlignmentId, SpvDecorationMaxByteOffsetId,
    SpvDecorationNoSignedWrap = 4469, SpvDecorationNoUnsignedWrap,
    SpvDecorationExplicitInterpAMD = 4999, SpvDecorationOverrideCoverageNV = 5248,
    SpvDecorationPassthroughNV = 5250, SpvDecorationViewportRelativeNV = 5252,
    SpvDecorationSecondaryViewportRelativeNV = 5256, SpvDecorationPerPrimitiveNV = 5271,
    SpvDecorationPerPrimitiveEXT = 5271, SpvDecorationPerViewNV, SpvDecorationPerTaskNV,
    SpvDecorationPerVertexKHR = 5285, SpvDecorationPerVertexNV = 5285,
    SpvDecorationNonUniform = 5300, SpvDecorationNonUniformEXT = 5300,
    SpvDecorationRestrictPointer = 5355, SpvDecorationRestrictPointerEXT = 5355,
    SpvDecorationAliasedPointer, SpvDecorationAliasedPointerEXT = 5356,
    SpvDecorationHitObjectShaderRecordBufferNV = 5386, SpvDecorationBindlessSamplerNV = 5398,
    SpvDecorationBindlessImageNV, SpvDecorationBoundSamplerNV, SpvDecorationBoundImageNV,
    SpvDecorationCounterBuffer = 5634, SpvDecorationHlslCounterBufferGOOGLE = 5634,
    SpvDecorationUserSemantic, SpvDecorationHlslSemanticGOOGLE = 5635, SpvDecorationUserTypeGOOGLE,
} SpvDecoration;

typedef enum {
    SpvBuiltInPosition, SpvBuiltInPointSize, SpvBuiltInClipDistance = 3, SpvBuiltInCullDistance,
    SpvBuiltInVertexId, SpvBuiltInInstanceId, SpvBuiltInPrimitiveId, SpvBuiltInInvocationId,
    SpvBuiltInLayer, SpvBuiltInViewportIndex, SpvBuiltInTessLevelOuter, SpvBuiltInTessLevelInner,
    SpvBuiltInTessCoord, SpvBuiltInPatchVertices, SpvBuiltInFragCoord, SpvBuiltInPointCoord,
    SpvBuiltInFrontFacing, SpvBuiltInSampleId, SpvBuiltInSamplePosition, SpvBuiltInSampleMask,
    SpvBuiltInFragDepth = 22, SpvBuiltInHelperInvocation, SpvBuiltInNumWorkgroups,
    SpvBuiltInWorkgroupSize, SpvBuiltInWorkgroupId, SpvBuiltInLocalInvocationId,
    SpvBuiltInGlobalInvocationId, SpvBuiltInLocalInvocationIndex, SpvBuiltInWorkDim,
    SpvBuiltInGlobalSize, SpvBuiltInEnqueuedWorkgroupSize, SpvBuiltInGlobalOffset,
    SpvBuiltInGlobalLinearId, SpvBuiltInSubgroupSize = 36, SpvBuiltInSubgroupMaxSize,
    SpvBuiltInNumSubgroups, SpvBuiltInNumEnqueuedSubgroups, SpvBuiltInSubgroupId,
    SpvBuiltInSubgroupLocalInvocationId, SpvBuiltInVertexIndex, SpvBuiltInInstanceIndex,
    SpvBuiltInCoreIDARM = 4160, SpvBuiltInCoreCountARM, SpvBuiltInCoreMaxIDARM, SpvBuiltInWarpIDARM,
    SpvBuiltInWarpMaxIDARM, SpvBuiltInSubgroupEqMask = 4416, SpvBuiltInSubgroupEqMaskKHR = 4416,
    SpvBuiltInSubgroupGeMask, SpvBuiltInSubgroupGeMaskKHR = 4417, SpvBuiltInSubgroupGtMask,
    SpvBuiltInSubgroupGtMaskKHR = 4418, SpvBuiltInSubgroupLeMask,
    SpvBuiltInSubgroupLeMaskKHR = 4419, SpvBuiltInSubgroupLtMask,
    SpvBuiltInSubgroupLtMaskKHR = 4420, SpvBuiltInBaseVertex = 4424, SpvBuiltInBaseInstance,
    SpvBuiltInDrawIndex, SpvBuiltInPrimitiveShadingRateKHR = 4432, SpvBuiltInDeviceIndex = 4438,
    SpvBuiltInViewIndex = 4440, SpvBuiltInShadingRateKHR = 4444,
    SpvBuiltInBaryCoordNoPerspAMD = 4992, SpvBuiltInBaryCoordNoPerspCentroidAMD,
    SpvBuiltInBaryCoordNoPerspSampleAMD, SpvBuiltInBaryCoordSmoothAMD,
    SpvBuiltInBaryCoordSmoothCentroidAMD, SpvBuiltInBaryCoordSmoothSampleAMD,
    SpvBuiltInBaryCoordPullModelAMD, SpvBuiltInFragStencilRefEXT = 5014,
    SpvBuiltInViewportMaskNV = 5253, SpvBuiltInSecondaryPositionNV = 5257,
    SpvBuiltInSecondaryViewportMaskNV, SpvBuiltInPositionPerViewNV = 5261,
    SpvBuiltInViewportMaskPerViewNV, SpvBuiltInFullyCoveredEXT = 5264, SpvBuiltInTaskCountNV = 5274,
    SpvBuiltInPrimitiveCountNV, SpvBuiltInPrimitiveIndicesNV, SpvBuiltInClipDistancePerViewNV,
    SpvBuiltInCullDistancePerViewNV, SpvBuiltInLayerPerViewNV, SpvBuiltInMeshViewCountNV,
    SpvBuiltInMeshViewIndicesNV, SpvBuiltInBaryCoordKHR = 5286, SpvBuiltInBaryCoordNV = 5286,
    SpvBuiltInBaryCoordNoPerspKHR, SpvBuiltInBaryCoordNoPerspNV = 5287,
    SpvBuiltInFragSizeEXT = 5292, SpvBuiltInFragmentSizeNV = 5292, SpvBuiltInFragInvocationCountEXT,
    SpvBuiltInInvocationsPerPixelNV = 5293, SpvBuiltInPrimitivePointIndicesEXT,
    SpvBuiltInPrimitiveLineIndicesEXT, SpvBuiltInPrimitiveTriangleIndicesEXT,
    SpvBuiltInCullPrimitiveEXT = 5299, SpvBuiltInLaunchIdNV = 5319, SpvBuiltInLaunchIdKHR = 5319,
    SpvBuiltInLaunchSizeNV, SpvBuiltInLaunchSizeKHR = 5320, SpvBuiltInWorldRayOriginNV,
    SpvBuiltInWorldRayOriginKHR = 5321, SpvBuiltInWorldRayDirectionNV,
    SpvBuiltInWorldRayDirectionKHR = 5322, SpvBuiltInObjectRayOriginNV,
    SpvBuiltInObjectRayOriginKHR = 5323, SpvBuiltInObjectRayDirectionNV,
    SpvBuiltInObjectRayDirectionKHR = 5324, SpvBuiltInRayTminNV, SpvBuiltInRayTminKHR = 5325,
    SpvBuiltInRayTmaxNV, SpvBuiltInRayTmaxKHR = 5326, SpvBuiltInInstanceCustomIndexNV,
    SpvBuiltInInstanceCustomIndexKHR = 5327, SpvBuiltInObjectToWorldNV = 5330,
    SpvBuiltInObjectToWorldKHR = 5330, SpvBuiltInWorldToObjectNV, SpvBuiltInWorldToObjectKHR = 5331,
    SpvBuiltInHitTNV, SpvBuiltInHitKindNV, SpvBuiltInHitKindKHR = 5333, SpvBuiltInCurrentRayTimeNV,
    SpvBuiltInIncomingRayFlagsNV = 5351, SpvBuiltInIncomingRayFlagsKHR = 5351,
    SpvBuiltInRayGeometryIndexKHR, SpvBuiltInWarpsPerSMNV = 5374, SpvBuiltInSMCountNV,
    SpvBuiltInWarpIDNV, SpvBuiltInSMIDNV, SpvBuiltInCullMaskKHR = 6021,
} SpvBuiltIn;

typedef enum {
    SpvCapabilityMatrix, SpvCapabilityShader, SpvCapabilityGeometry, SpvCapabilityTessellation,
    SpvCapabilityAddresses, SpvCapabilityLinkage, SpvCapabilityKernel, SpvCapabilityVector16,
    SpvCapabilityFloat16Buffer, SpvCapabilityFloat16, SpvCapabilityFloat64, SpvCapabilityInt64,
    SpvCapabilityInt64Atomics, SpvCapabilityImageBasic, SpvCapabilityImageReadWrite,
    SpvCapabilityImageMipmap, SpvCapabilityPipes = 17, SpvCapabilityGroups,
    SpvCapabilityDeviceEnqueue, SpvCapabilityLiteralSampler, SpvCapabilityAtomicStorage,
    SpvCapabilityInt16, SpvCapabilityTessellationPointSize, SpvCapabilityGeometryPointSize,
    SpvCapabilityImageGatherExtended, SpvCapabilityStorageImageMultisample = 27,
    SpvCapabilityUniformBufferArrayDynamicIndexing, SpvCapabilitySampledImageArrayDynamicIndexing,
    SpvCapabilityStorageBufferArrayDynamicIndexing, SpvCapabilityStorageImageArrayDynamicIndexing,
    SpvCapabilityClipDistance, SpvCapabilityCullDistance, SpvCapabilityImageCubeArray,
    SpvCapabilitySampleRateShading, SpvCapabilityImageRect, SpvCapabilitySampledRect,
    SpvCapabilityGenericPointer, SpvCapabilityInt8, SpvCapabilityInputAttachment,
    SpvCapabilitySparseResidency, SpvCapabilityMinLod, SpvCapabilitySampled1D, SpvCapabilityImage1D,
    SpvCapabilitySampledCubeArray, SpvCapabilitySampledBuffer, SpvCapabilityImageBuffer,
    SpvCapabilityImageMSArray, SpvCapabilityStorageImageExtendedFormats, SpvCapabilityImageQuery,
    SpvCapabilityDerivativeControl, SpvCapabilityInterpolationFunction,
    SpvCapabilityTransformFeedback, SpvCapabilityGeometryStreams,
    SpvCapabilityStorageImageReadWithoutFormat, SpvCapabilityStorageImageWriteWithoutFormat,
    SpvCapabilityMultiViewport, SpvCapabilitySubgroupDispatch, SpvCapabilityNamedBarrier,
    SpvCapabilityPipeStorage, SpvCapabilityGroupNonUniform, SpvCapabilityGroupNonUniformVote,
    SpvCapabilityGroupNonUniformArithmetic, SpvCapabilityGroupNonUniformBallot,
    SpvCapabilityGroupNonUniformShuffle, SpvCapabilityGroupNonUniformShuffleRelative,
    SpvCapabilityGroupNonUniformClustered, SpvCapabilityGroupNonUniformQuad,
    SpvCapabilityShaderLayer, SpvCapabilityShaderViewportIndex, SpvCapabilityUniformDecoration,
    SpvCapabilityCoreBuiltinsARM = 4165, SpvCapabilityFragmentShadingRateKHR = 4422,
    SpvCapabilitySubgroupBallotKHR, SpvCapabilityDrawParameters = 4427,
    SpvCapabilityWorkgroupMemoryExplicitLayoutKHR,
    SpvCapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR,
    SpvCapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR, SpvCapabilitySubgroupVoteKHR,
    SpvCapabilityStorageBuffer16BitAccess = 4433, SpvCapabilityStorageUniformBufferBlock16 = 4433,
    SpvCapabilityUniformAndStorageBuffer16BitAccess, SpvCapabilityStorageUniform16 = 4434,
    SpvCapabilityStoragePushConstant16, SpvCapabilityStorageInputOutput16, SpvCapabilityDeviceGroup,
    SpvCapabilityMultiView = 4439, SpvCapabilityVariablePointersStorageBuffer = 4441,
    SpvCapabilityVariablePointers, SpvCapabilityAtomicStorageOps = 4445,
    SpvCapabilitySampleMaskPostDepthCoverage = 4447, SpvCapabilityStorageBuffer8BitAccess,
    SpvCapabilityUniformAndStorageBuffer8BitAccess, SpvCapabilityStoragePushConstant8,
    SpvCapabilityDenormPreserve = 4464, SpvCapabilityDenormFlushToZero,
    SpvCapabilitySignedZeroInfNanPreserve, SpvCapabilityRoundingModeRTE,
    SpvCapabilityRoundingModeRTZ, SpvCapabilityRayQueryProvisionalKHR = 4471,
    SpvCapabilityRayQueryKHR, SpvCapabilityRayTraversalPrimitiveCullingKHR = 4478,
    SpvCapabilityRayTracingKHR, SpvCapabilityFloat16ImageAMD = 5008,
    SpvCapabilityImageGatherBiasLodAMD, SpvCapabilityFragmentMaskAMD,
    SpvCapabilityStencilExportEXT = 5013, SpvCapabilityImageReadWriteLodAMD = 5015,
    SpvCapabilityInt64ImageEXT, SpvCapabilityShaderClockKHR = 5055,
    SpvCapabilitySampleMaskOverrideCoverageNV = 5249,
    SpvCapabilityGeometryShaderPassthroughNV = 5251,
    SpvCapabilityShaderViewportIndexLayerEXT = 5254, SpvCapabilityShaderViewportIndexLayerNV = 5254,
    SpvCapabilityShaderViewportMaskNV, SpvCapabilityShaderStereoViewNV = 5259,
    SpvCapabilityPerViewAttributesNV, SpvCapabilityFragmentFullyCoveredEXT = 5265,
    SpvCapabilityMeshShadingNV, SpvCapabilityImageFootprintNV = 5282, SpvCapabilityMeshShadingEXT,
    SpvCapabilityFragmentBarycentricKHR, SpvCapabilityFragmentBarycentricNV = 5284,
    SpvCapabilityComputeDerivativeGroupQuadsNV = 5288, SpvCapabilityFragmentDensityEXT = 5291,
    SpvCapabilityShadingRateNV = 5291, SpvCapabilityGroupNonUniformPartitionedNV = 5297,
    SpvCapabilityShaderNonUniform = 5301, SpvCapabilityShaderNonUniformEXT = 5301,
    SpvCapabilityRuntimeDescriptorArray, SpvCapabilityRuntimeDescriptorArrayEXT = 5302,
    SpvCapabilityInputAttachmentArrayDynamicIndexing,
    SpvCapabilityInputAttachmentArrayDynamicIndexingEXT = 5303,
    SpvCapabilityUniformTexelBufferArrayDynamicIndexing,
    SpvCapabilityUniformTexelBufferArrayDynamicIndexingEXT = 5304,
    SpvCapabilityStorageTexelBufferArrayDynamicIndexing,
    SpvCapabilityStorageTexelBufferArrayDynamicIndexingEXT = 5305,
    SpvCapabilityUniformBufferArrayNonUniformIndexing,
    SpvCapabilityUniformBufferArrayNonUniformIndexingEXT = 5306,
    SpvCapabilitySampledImageArrayNonUniformIndexing,
    SpvCapabilitySampledImageArrayNonUniformIndexingEXT = 5307,
    SpvCapabilityStorageBufferArrayNonUniformIndexing,
    SpvCapabilityStorageBufferArrayNonUniformIndexingEXT = 5308,
    SpvCapabilityStorageImageArrayNonUniformIndexing,
    SpvCapabilityStorageImageArrayNonUniformIndexingEXT = 5309,
    SpvCapabilityInputAttachmentArrayNonUniformIndexing,
    SpvCapabilityInputAttachmentArrayNonUniformIndexingEXT = 5310,
    SpvCapabilityUniformTexelBufferArrayNonUniformIndexing,
    SpvCapabilityUniformTexelBufferArrayNonUniformIndexingEXT = 5311,
    SpvCapabilityStorageTexelBufferArrayNonUniformIndexing,
    SpvCapabilityStorageTexelBufferArrayNonUniformIndexingEXT = 5312,
    SpvCapabilityRayTracingNV = 5340, SpvCapabilityRayTracingMotionBlurNV,
    SpvCapabilityVulkanMemoryModel = 5345, SpvCapabilityVulkanMemoryModelKHR = 5345,
    SpvCapabilityVulkanMemoryModelDeviceScope, SpvCapabilityVulkanMemoryModelDeviceScopeKHR = 5346,
    SpvCapabilityPhysicalStorageBufferAddresses,
    SpvCapabilityPhysicalStorageBufferAddressesEXT = 5347,
    SpvCapabilityComputeDerivativeGroupLinearNV = 5350,
    SpvCapabilityRayTracingProvisionalKHR = 5353, SpvCapabilityCooperativeMatrixNV = 5357,
    SpvCapabilityFragmentShaderSampleInterlockEXT = 5363,
    SpvCapabilityFragmentShaderShadingRateInterlockEXT = 5372, SpvCapabilityShaderSMBuiltinsNV,
    SpvCapabilityFragmentShaderPixelInterlockEXT = 5378, SpvCapabilityDemoteToHelperInvocation,
    SpvCapabilityDemoteToHelperInvocationEXT = 5379,
    SpvCapabilityRayTracingOpacityMicromapEXT = 5381, SpvCapabilityShaderInvocationReorderNV = 5383,
    SpvCapabilityBindlessTextureNV = 5390, SpvCapabilityAtomicFloat32MinMaxEXT = 5612,
    SpvCapabilityAtomicFloat64MinMaxEXT, SpvCapabilityAtomicFloat16MinMaxEXT = 5616,
    SpvCapabilityExpectAssumeKHR = 5629, SpvCapabilityDotProductInputAll = 6016,
    SpvCapabilityDotProductInputAllKHR = 6016, SpvCapabilityDotProductInput4x8Bit,
    SpvCapabilityDotProductInput4x8BitKHR = 6017, SpvCapabilityDotProductInput4x8BitPacked,
    SpvCapabilityDotProductInput4x8BitPackedKHR = 6018, SpvCapabilityDotProduct,
    SpvCapabilityDotProductKHR = 6019, SpvCapabilityRayCullMaskKHR,
    SpvCapabilityBitInstructions = 6025, SpvCapabilityGroupNonUniformRotateKHR,
    SpvCapabilityAtomicFloat32AddEXT = 6033, SpvCapabilityAtomicFloat64AddEXT,
    SpvCapabilityAtomicFloat16AddEXT = 6095, SpvCapabilityGroupUniformArithmeticKHR = 6400,
} SpvCapability;

typedef enum {
    SpvAddressingModelLogical, SpvAddressingModelPhysical32, SpvAddressingModelPhysical64,
    SpvAddressingModelPhysicalStorageBuffer64 = 5348,
    SpvAddressingModelPhysicalStorageBuffer64EXT = 5348,
} SpvAddressingModel;

typedef enum {
    SpvMemoryModelSimple, SpvMemoryModelGLSL450, SpvMemoryModelOpenCL, SpvMemoryModelVulkan,
    SpvMemoryModelVulkanKHR = 3,
} SpvMemoryModel;

typedef enum {
    SpvDim1D, SpvDim2D, SpvDim3D, SpvDimCube, SpvDimRect, SpvDimBuffer, SpvDimSubpassData,
} SpvDim;

typedef enum {
    SpvImageFormatUnknown, SpvImageFormatRgba32f, SpvImageFormatRgba16f, SpvImageFormatR32f,
    SpvImageFormatRgba8, SpvImageFormatRgba8Snorm, SpvImageFormatRg32f, SpvImageFormatRg16f,
    SpvImageFormatR11fG11fB10f, SpvImageFormatR16f, SpvImageFormatRgba16, SpvImageFormatRgb10A2,
    SpvImageFormatRg16, SpvImageFormatRg8, SpvImageFormatR16, SpvImageFormatR8,
    SpvImageFormatRgba16Snorm, SpvImageFormatRg16Snorm, SpvImageFormatRg8Snorm,
    SpvImageFormatR16Snorm, SpvImageFormatR8Snorm, SpvImageFormatRgba32i, SpvImageFormatRgba16i,
    SpvImageFormatRgba8i, SpvImageFormatR32i, SpvImageFormatRg32i, SpvImageFormatRg16i,
    SpvImageFormatRg8i, SpvImageFormatR16i, SpvImageFormatR8i, SpvImageFormatRgba32ui,
    SpvImageFormatRgba16ui, SpvImageFormatRgba8ui, SpvImageFormatR32ui, SpvImageFormatRgb10a2ui,
    SpvImageFormatRg32ui, SpvImageFormatRg16ui, SpvImageFormatRg8ui, SpvImageFormatR16ui,
    SpvImageFormatR8ui, SpvImageFormatR64ui, SpvImageFormatR64i,
} SpvImageFormat;

typedef enum {
    SpvScopeCrossDevice, SpvScopeDevice, SpvScopeWorkgroup, SpvScopeSubgroup, SpvScopeInvocation,
    SpvScopeQueueFamily, SpvScopeQueueFamilyKHR = 5, SpvScopeShaderCallKHR,
} SpvScope;

typedef enum {
    SpvGroupOperationReduce, SpvGroupOperationInclusiveScan, SpvGroupOperationExclusiveScan,
    SpvGroupOperationClusteredReduce, SpvGroupOperationPartitionedReduceNV = 6,
    SpvGroupOperationPartitionedInclusiveScanNV, SpvGroupOperationPartitionedExclusiveScanNV,
} SpvGroupOperation;

typedef enum {
    SpvFPRoundingModeRTE, SpvFPRoundingModeRTZ, SpvFPRoundingModeRTP, SpvFPRoundingModeRTN,
} SpvFPRoundingMode;

typedef enum {
    SpvPackedVectorFormatPackedVectorFormat4x8Bit,
    SpvPackedVectorFormatPackedVectorFormat4x8BitKHR = 0,
} SpvPackedVectorFormat;

typedef enum {
    SpvImageOperandsNoneMask, SpvImageOperandsBiasMask, SpvImageOperandsLodMask,
    SpvImageOperandsGradMask = 4, SpvImageOperandsConstOffsetMask = 8,
    SpvImageOperandsOffsetMask = 16, SpvImageOperandsConstOffsetsMask = 32,
    SpvImageOperandsSampleMask = 64, SpvImageOperandsMinLodMask = 128,
    SpvImageOperandsMakeTexelAvailableMask = 256, SpvImageOperandsMakeTexelAvailableKHRMask = 256,
    SpvImageOperandsMakeTexelVisibleMask = 512, SpvImageOperandsMakeTexelVisibleKHRMask = 512,
    SpvImageOperandsNonPrivateTexelMask = 1024, SpvImageOperandsNonPrivateTexelKHRMask = 1024,
    SpvImageOperandsVolatileTexelMask = 2048, SpvImageOperandsVolatileTexelKHRMask = 2048,
    SpvImageOperandsSignExtendMask = 4096, SpvImageOperandsZeroExtendMask = 8192,
    SpvImageOperandsNontemporalMask = 16384, SpvImageOperandsOffsetsMask = 65536,
} SpvImageOperands;

typedef enum {
    SpvSelectionControlNoneMask, SpvSelectionControlFlattenMask, SpvSelectionControlDontFlattenMask,
} SpvSelectionControl;

typedef enum {
    SpvLoopControlNoneMask, SpvLoopControlUnrollMask, SpvLoopControlDontUnrollMask,
    SpvLoopControlDependencyInfiniteMask = 4, SpvLoopControlDependencyLengthMask = 8,
    SpvLoopControlMinIterationsMask = 16, SpvLoopControlMaxIterationsMask = 32,
    SpvLoopControlIterationMultipleMask = 64, SpvLoopControlPeelCountMask = 128,
    SpvLoopControlPartialCountMask = 256,
} SpvLoopControl;

typedef enum {
    SpvFunctionControlNoneMask, SpvFunctionControlInlineMask, SpvFunctionControlDontInlineMask,
    SpvFunctionControlPureMask = 4, SpvFunctionControlConstMask = 8,
} SpvFunctionControl;

typedef enum {
    SpvMemorySemanticsRelaxedMask, SpvMemorySemanticsNoneMask = 0,
    SpvMemorySemanticsAcquireMask = 2, SpvMemorySemanticsReleaseMask = 4,
    SpvMemorySemanticsAcquireReleaseMask = 8, SpvMemorySemanticsSequentiallyConsistentMask = 16,
    SpvMemorySemanticsUniformMemoryMask = 64, SpvMemorySemanticsSubgroupMemoryMask = 128,
    SpvMemorySemanticsWorkgroupMemoryMask = 256, SpvMemorySemanticsCrossWorkgroupMemoryMask = 512,
    SpvMemorySemanticsAtomicCounterMemoryMask = 1024, SpvMemorySemanticsImageMemoryMask = 2048,
    SpvMemorySemanticsOutputMemoryMask = 4096, SpvMemorySemanticsOutputMemoryKHRMask = 4096,
    SpvMemorySemanticsMakeAvailableMask = 8192, SpvMemorySemanticsMakeAvailableKHRMask = 8192,
    SpvMemorySemanticsMakeVisibleMask = 16384, SpvMemorySemanticsMakeVisibleKHRMask = 16384,
    SpvMemorySemanticsVolatileMask = 32768,
} SpvMemorySemantics;

typedef enum {
    SpvMemoryAccessNoneMask, SpvMemoryAccessVolatileMask, SpvMemoryAccessAlignedMask,
    SpvMemoryAccessNontemporalMask = 4, SpvMemoryAccessMakePointerAvailableMask = 8,
    SpvMemoryAccessMakePointerAvailableKHRMask = 8, SpvMemoryAccessMakePointerVisibleMask = 16,
    SpvMemoryAccessMakePointerVisibleKHRMask = 16, SpvMemoryAccessNonPrivatePointerMask = 32,
    SpvMemoryAccessNonPrivatePointerKHRMask = 32, SpvMemoryAccessAliasScopeINTELMaskMask = 65536,
    SpvMemoryAccessNoAliasINTELMaskMask = 131072,
} SpvMemoryAccess;

extern const SpirvNames spirv_opcode_names;
extern const SpirvNames spirv_extended_names;
extern const SpirvNames spirv_execution_model_names;
extern const SpirvNames spirv_execution_mode_names;
extern const SpirvNames spirv_storage_class_names;
extern const SpirvNames spirv_decoration_names;
extern const SpirvNames spirv_builtin_names;
extern const SpirvNames spirv_capability_names;
// By opcode up to SPIRV_DENSE_OPCODES, and then in the order of spirv_opcode_names.
enum { SPIRV_DENSE_OPCODES = 404 };
extern const int8_t spirv_opcode_result_words[535];

#endif
