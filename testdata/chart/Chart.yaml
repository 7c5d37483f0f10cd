apiVersion: v2
name: scaler
version: 0.1.0
description: A small chart that takes the values which we read, for comparing with the real helm
